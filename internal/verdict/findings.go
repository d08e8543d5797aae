package verdict

import (
	"fmt"
	"strconv"
	"strings"

	"sujip/internal/model"
)

// The findings. Runs and histories store these names.
const (
	noItems      model.Finding = "no_items"
	nothingKept  model.Finding = "nothing_kept"
	underMinimum model.Finding = "under_minimum"
	fewerItems   model.Finding = "fewer_items"
	fewerOnFirst model.Finding = "fewer_on_first_page"
	countSlid    model.Finding = "count_slid"
	branchGone   model.Finding = "branch_gone"
	noChildren   model.Finding = "no_children"
	childrenLost model.Finding = "children_lost"

	alwaysEmpty  model.Finding = "always_empty"
	mostlyEmpty  model.Finding = "mostly_empty"
	emptyRunning model.Finding = "empty_running"
	emptied      model.Finding = "emptied"
	unreadable   model.Finding = "unreadable_values"
	mostRejected model.Finding = "most_rejected"
	moreRejected model.Finding = "more_rejected"
	garbledPage  model.Finding = "garbled_page"

	newKeys       model.Finding = "new_keys"
	newParameters model.Finding = "new_parameters"
	collision     model.Finding = "collision"

	collapsed   model.Finding = "collapsed"
	rescaled    model.Finding = "rescaled"
	swapped     model.Finding = "swapped"
	copied      model.Finding = "copied"
	shuffled    model.Finding = "shuffled"
	otherScript model.Finding = "other_script"
	garbled     model.Finding = "garbled"
	truncated   model.Finding = "truncated"
	wentBack    model.Finding = "went_back"

	strangeEnd   model.Finding = "strange_end"
	earlyEnd     model.Finding = "early_end"
	scriptLink   model.Finding = "script_link"
	missedLink   model.Finding = "missed_link"
	saysMore     model.Finding = "says_more"
	underTotal   model.Finding = "under_total"
	stepsPast    model.Finding = "steps_past"
	thinPage     model.Finding = "thin_page"
	defaultLimit model.Finding = "default_limit"
	cappedRows   model.Finding = "capped_snapshot"

	unchanged    model.Finding = "unchanged"
	nothingKnown model.Finding = "nothing_known"
)

const (
	lookOrAccept   = "look at the page with `sujip try {source}`; if it is right, `sujip run --accept {source}`"
	repairOrAccept = "try `sujip repair {source}`; if the site dropped it, set `may_be_empty: true` or `sujip run --accept {source}`"
	keptOrAccept   = ", such as {examples}: the stored values are kept; if the new ones are right, `sujip run --accept {source}`, " +
		"or set `may_vary: true` on the field"
	endOrAccept = "the next run reads the list again; if it truly ends there, `sujip run --accept {source}`"
)

// meaning is a finding's reason, its advice, and its English, in which a name in braces stands for a fact.
type meaning struct {
	reason model.Reason
	advice model.Advice
	words  string
}

var meanings = map[model.Finding]meaning{
	noItems: {model.NoItems, model.AdviseRepair, "no items: {why}"},
	nothingKept: {model.NoItems, model.AdviseConfig,
		"`keep` matches none of the {count} items, and always matched some: check its pattern; if that is right, `sujip run --accept {source}`"},
	underMinimum: {model.FewerItems, model.AdviseLook, "{count} items, and `expect.min_items` is {usual}: look at the page with `sujip try {source}`"},
	fewerItems:   {model.FewerItems, model.AdviseLook, "{count} items, where {usual} is usual: " + lookOrAccept},
	fewerOnFirst: {model.FewerItems, model.AdviseLook, "{count} items on the first page, where {usual} is usual: " + lookOrAccept},
	countSlid:    {model.FewerItems, model.AdviseLook, "the list has slid, read by read, from {usual} items to {count}: " + lookOrAccept},

	branchGone: {model.FewerItems, model.AdviseLook, "`via` no longer leads to {count} of its lists, such as {seen}, and {of} rows would be removed: " +
		lookOrAccept + "; if lists come and go, set `may_vary: true` on their level"},
	noChildren: {model.FieldEmpty, model.AdviseConfig, "there are none in {of} items: correct their `items`; " +
		"if that is right, set `may_vary: true` on them or `sujip run --accept {source}`"},
	childrenLost: {model.FewerItems, model.AdviseLook, "{count} are left of the {usual} that {of} rows have: " + lookOrAccept +
		", or set `may_vary: true` on them"},

	alwaysEmpty:  {model.FieldEmpty, model.AdviseRepair, "field `{field}` is empty in all {of} items: " + repairOrAccept},
	mostlyEmpty:  {model.FieldEmpty, model.AdviseRepair, "field `{field}` is empty in {count} of {of} items, and is usually filled: " + repairOrAccept},
	emptyRunning: {model.FieldEmpty, model.AdviseRepair, "field `{field}` is empty in {count} items running, and was always filled: " + repairOrAccept},
	unreadable:   {model.InvalidValues, model.AdviseConfig, "field `{field}` cannot be read in {count} of {of} items, such as {seen}: {why}"},
	mostRejected: {model.InvalidValues, model.AdviseLook, "{count} of {of} items were rejected: " + lookOrAccept},
	moreRejected: {model.InvalidValues, model.AdviseLook, "{count} of {of} items were rejected, where at most {usual} is usual: " + lookOrAccept},
	garbledPage: {model.InvalidValues, model.AdviseConfig, "{count} of {of} texts are garbled, such as {seen}, so nothing is stored: " +
		"set `encoding:` to the page's real charset; if the site itself shows them so, `sujip run --accept {source}`"},

	newKeys: {model.KeysChanged, model.AdviseLook, "{count} of {of} items have new keys and the values of stored rows, such as {examples}: nothing is added; " +
		"`sujip run --accept {source}` moves the rows to their new keys; if the keys keep changing, use `key: [{names}]`"},
	newParameters: {model.KeysChanged, model.AdviseConfig, "{count} of {of} items have new keys and the values of stored rows, such as {examples}: nothing is added; " +
		"set `drop_params: [{names}]` on field `{field}`, or move the rows to their new keys with `sujip run --accept {source}`"},
	collision: {model.KeysCollide, model.AdviseConfig, "different items share a key, so {count} of them would be lost, such as {pairs}: " +
		"set `key: [{names}]`; if they are the same things, `sujip run --accept {source}`"},

	emptied:     {model.ValuesChanged, model.AdviseRepair, "field `{field}` would become empty in {count} of {of} rows" + keptOrAccept},
	collapsed:   {model.ValuesChanged, model.AdviseLook, "field `{field}` would become {seen} in {count} of {of} rows" + keptOrAccept},
	rescaled:    {model.ValuesChanged, model.AdviseLook, "field `{field}` would jump in scale in {count} of {of} rows" + keptOrAccept},
	swapped:     {model.ValuesChanged, model.AdviseRepair, "fields `{field}` and `{names}` would trade places in {count} of {of} rows" + keptOrAccept},
	copied:      {model.ValuesChanged, model.AdviseRepair, "field `{field}` would take the value of `{names}` in {count} of {of} rows" + keptOrAccept},
	shuffled:    {model.ValuesChanged, model.AdviseRepair, "field `{field}` would take the values of other rows in {count} of {of} rows" + keptOrAccept},
	otherScript: {model.ValuesChanged, model.AdviseLook, "field `{field}` would turn into another script in {count} of {of} rows" + keptOrAccept},
	garbled: {model.ValuesChanged, model.AdviseConfig, "field `{field}` would be garbled in {count} of {of} rows, such as {examples}: " +
		"the stored values are kept; if the page's charset has changed, set `encoding:`; if they are right, `sujip run --accept {source}`"},
	truncated: {model.ValuesChanged, model.AdviseLook, "field `{field}` would be cut in {count} of {of} rows" + keptOrAccept},
	wentBack:  {model.ValuesChanged, model.AdviseLook, "field `{field}` would go back to older values in about {count} of {of} rows" + keptOrAccept},

	strangeEnd: {model.CutShort, model.AdviseLook, "more items were due after {count}, and the site gave {why}: " + endOrAccept},
	earlyEnd:   {model.CutShort, model.AdviseLook, "the list stops after a full page with {why}, at {count} items where it had {usual}: " + endOrAccept},
	scriptLink: {model.CutShort, model.AdviseConfig, "the next link only calls a script, {seen}: count the pages with `{page}` in the URL or `form`, or use `pages.click`"},
	missedLink: {model.CutShort, model.AdviseConfig, "`pages.next` finds nothing on a full page that links to {seen}: correct the selector; " +
		"if the list truly ends there, `sujip run --accept {source}`"},
	saysMore: {model.CutShort, model.AdviseConfig, "the reply says by {seen} that there is more after {count} items, and `pages` leads to no more: " +
		"correct `pages`; if the list truly ends there, `sujip run --accept {source}`"},
	underTotal: {model.CutShort, model.AdviseLook, "the list states {usual} items, and ended after {count}: " + endOrAccept},
	stepsPast: {model.CutShort, model.AdviseConfig, "each page has {count} items and `pages.step` is {usual}, so items are passed over: " +
		"set `step: {count}`; if none are, `sujip run --accept {source}`"},
	thinPage: {model.CutShort, model.AdviseLook, "a page in the middle has {count} items, where each has {usual}: " +
		"the next run reads the list again; if that is right, `sujip run --accept {source}`"},
	defaultLimit: {model.PageLimit, model.AdviseConfig, "the list goes on after {count} pages, which is the default limit: write `pages.max`, as high as you want to go"},
	cappedRows: {model.PageLimit, model.AdviseConfig, "the list goes on past its limit, so the {count} stored rows that were not seen may still be there: " +
		"raise `pages.max`, `site.max_pages`, `times` or `scroll`, or remove them with `sujip run --accept {source}`"},

	unchanged: {model.Stale, model.AdviseLook, "nothing has changed for {count} reads, where the longest quiet spell was {usual}: " +
		"check that the site still publishes at this URL"},
	nothingKnown: {model.Gap, model.AdviseConfig, "all {count} items are new, so some may have come and gone since the last read: " +
		"run it more often, or raise `pages.max`"},
}

func (c *Case) problem(finding model.Finding, facts model.Facts) model.Problem {
	m := meanings[finding]
	if c.part != "" { // `repair` only mends the source's own selectors
		m.words = c.part + ": " + strings.Replace(m.words, "try `sujip repair {source}`", "correct its selector", 1)
	}
	return model.Problem{Reason: m.reason, Finding: finding, Facts: &facts, Advice: m.advice, Message: Fill(m.words, c.Plan.Source, &facts)}
}

// Fill puts a source's name and a problem's facts into the words for its finding.
func Fill(words, source string, facts *model.Facts) string {
	var examples, pairs []string
	for _, e := range facts.Examples {
		examples = append(examples, fmt.Sprintf("%q → %q (%s)", e.Before, e.After, e.Row))
		pairs = append(pairs, fmt.Sprintf("%q and %q (%s)", e.Before, e.After, e.Row))
	}
	return strings.NewReplacer(
		"{source}", source, "{field}", facts.Field, "{seen}", strconv.Quote(facts.Seen), "{why}", facts.Why,
		"{count}", strconv.Itoa(facts.Count), "{of}", strconv.Itoa(facts.Of), "{usual}", strconv.Itoa(facts.Usual),
		"{names}", strings.Join(facts.Names, ", "), "{examples}", strings.Join(examples, ", "), "{pairs}", strings.Join(pairs, "; "),
	).Replace(words)
}
