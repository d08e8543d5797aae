package collect

import (
	"cmp"
	"context"

	"sujip/internal/model"
	"sujip/internal/verdict"
)

// A run sends a sample page for so many start URLs whose trouble shows before anything is stored, and for so many others.
// Only the verdict knows which are kept.
const troubledSamples, otherSamples = 20, 3

// attachEvidence gives the read the page that is most likely to explain a doubt about it.
func (r *report) attachEvidence(ctx context.Context) {
	// Without the stored rows this cannot be the verdict. It only ranks the pages, and spares healthy runs a search for a repair.
	early := verdict.Judge(&verdict.Case{Plan: &r.start.Plan, Read: &r.read, History: r.history, Accept: r.Accept})
	page, budget, limit := r.first, &r.otherSamples, int32(otherSamples)
	if early.Status != model.OK {
		if len(early.Doubts) > 0 && r.rules.inDetail[early.Doubts[0].Facts.Field] {
			page = cmp.Or(r.oddDetail, page)
		} else if len(early.Doubts) == 0 {
			page = nil
		}
		page, budget, limit = cmp.Or(r.odd, page), &r.troubledSamples, troubledSamples
	}
	if page == nil || early.Status == model.Interrupted || budget.Add(1) > limit {
		return
	}
	var repair string
	if r.FindRepair != nil && early.Status == model.Suspect && r.read.Interstitial == "" && r.first != nil && !r.repairSought.Swap(true) {
		// Details cost requests, so they are looked at only if they raised the doubt or none could be read.
		withDetails := page != r.first || r.read.Tally.Items == r.read.Tally.Rejected
		repair = r.Config.Hide(r.FindRepair(ctx, r.repairPages(r.first, withDetails)))
	}
	// What only its owner may see is kept only if the owner says so.
	withText := r.source.Evidence && (r.source.EvidenceGiven || !r.Config.HasCredentials(r.source, r.origin()))
	if !withText && repair == "" {
		return
	}
	reader, cfg := r.reader, r.Config
	r.read.Evidence = &model.Sample{Evidence: func() model.Evidence {
		evidence := model.Evidence{URL: cfg.Hide(page.URL.Redacted()), Repair: repair}
		if withText {
			evidence.Text = cfg.Mask(cfg.Hide(reader.Evidence(page)))
		}
		return evidence
	}}
}
