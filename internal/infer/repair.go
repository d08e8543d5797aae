package infer

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"sujip/internal/config"
	"sujip/internal/edit"
	"sujip/internal/model"
)

// RepairInput is a source that may be broken, and the evidence for repairing it.
type RepairInput struct {
	Source *config.Source
	Page   *model.Page // the first page of its list, today
	// Rows are stored rows that came from ok reads of that list, the newest first.
	Rows []model.Item
	// Usual is how many items the first page used to have, or 0 if that is not known.
	Usual int
	// Fetch gets a detail page. Without it, only the list's selectors are looked at.
	Fetch Fetch
	// Other gets the first page of another start URL, if there is one.
	Other func(context.Context) (*model.Page, error)
}

// Repair is the changes that make a source give its stored rows again. A source that still does needs none.
type Repair struct {
	Changes []edit.Change
	Proof   Proof
	// Notes say what the changes leave for the user.
	Notes    []string
	repairer *repairer
}

// ErrNoRows means that there is nothing to look for.
var ErrNoRows = errors.New("it has stored no rows to look for: a repair needs an ok run from before the change")

// repairer holds what one repair has found so far.
type repairer struct {
	source   *config.Source
	repaired config.Source // a copy, with the changes
	changes  []edit.Change
	notes    []string
	page     *model.Page
	rows     []model.Item
	usual    int
	need     int // how many rows must be found again

	fields               []*storedField
	identifiers          []*storedField // the fields by which a row is recognised
	listsFirstIdentifier bool           // some stored value of the first identifier is on the page
	details              []detailPage
}

// FindRepair looks on today's page for the stored values, and derives the selectors that give them.
// Without that evidence for every field, it returns an error that says what is missing.
func FindRepair(ctx context.Context, c RepairInput) (*Repair, error) {
	source := c.Source
	if len(c.Rows) == 0 {
		return nil, ErrNoRows
	}
	rp := &repairer{source: source, repaired: *source, page: c.Page, rows: c.Rows, usual: c.Usual, need: min(2, len(c.Rows))}
	if source.Items == "" {
		rp.need = 1
	}
	rp.fields = storedFields(source.Fields, source, c.Rows)
	rp.identifiers = rp.chooseIdentifiers()
	var err error
	switch {
	case source.Format == config.Feed || source.Format == config.Sitemap:
		if source.Detail == nil {
			err = fmt.Errorf("a %s has no selectors to repair: if it has moved, change `url`", source.Format)
		}
	case source.Format == config.XML || source.Format.IsSheet() || source.HTMLIn != "":
		err = errors.New("`repair` does not mend XML, CSV, a workbook or `html_in`: `sujip try` says what the fields no longer find")
	case source.Items != "" && len(rp.identifiers) == 0:
		err = errors.New("the source stores no text or link by which its rows could be recognised: write the selectors by hand")
	case source.Format == config.JSON:
		err = rp.repairJSON()
	default:
		err = rp.repairHTML()
	}
	// A busy list may be sound and have moved past every stored row, whose own pages are still there.
	if source.Detail != nil && c.Fetch != nil && (err == nil || errors.Is(err, errUnlisted) && rp.listLooksSound()) {
		if failure := rp.repairDetails(ctx, c.Fetch); failure != nil || len(rp.changes) > 0 {
			err = failure
		}
	}
	if err == nil && c.Other != nil && slices.ContainsFunc(rp.changes, func(c edit.Change) bool { return c.Path[0] != "detail" }) {
		err = rp.checkOtherURL(ctx, c.Other)
	}
	if err != nil {
		return nil, err
	}
	if source.Detail != nil && len(rp.details) == 0 && len(storedFields(source.Detail.Fields, source, nil)) > 0 {
		rp.notes = append(rp.notes, "the selectors of `detail` were not looked at")
	}
	repair := &Repair{Changes: rp.changes, Notes: rp.notes, repairer: rp}
	if repair.Proof, err = repair.Check(&rp.repaired); err != nil {
		return nil, err
	}
	if items := repair.Proof.Items; rp.repaired.Items != source.Items && rp.usual > 0 && items != rp.usual {
		repair.Notes = append(repair.Notes, fmt.Sprintf("the page used to give %d items and now gives %d: see that they are the list with `sujip try`", rp.usual, items))
	}
	return repair, nil
}

// filled counts the values that a source's selectors give on a page.
func (rp *repairer) filled(source *config.Source, page *model.Page) (values, items int) {
	all, _ := Items(source, page)
	for _, item := range all {
		for _, sf := range rp.fields {
			if item[sf.field.Name].IsSet() {
				values++
			}
		}
	}
	return values, len(all)
}

func (rp *repairer) listLooksSound() bool {
	values, items := rp.filled(rp.source, rp.page)
	return 2*items > rp.usual && 10*values > 7*items*len(rp.fields)
}

// checkOtherURL makes sure that the changes do not break another start URL, whose page may be as it was.
func (rp *repairer) checkOtherURL(ctx context.Context, other func(context.Context) (*model.Page, error)) error {
	page, err := other(ctx)
	if err != nil {
		return ctx.Err() // a URL that is down says nothing either way
	}
	before, _ := rp.filled(rp.source, page)
	if after, _ := rp.filled(&rp.repaired, page); 10*after < 8*before {
		return fmt.Errorf("the selectors that fit %s would break %s: give the URL that has changed a source of its own",
			rp.page.URL.Redacted(), page.URL.Redacted())
	}
	return nil
}

// index maps each stored value of a field to the newest row that has it.
func (rp *repairer) index(sf *storedField) map[string]int {
	rows := make(map[string]int, len(rp.rows))
	for i, row := range slices.Backward(rp.rows) {
		rows[sf.want(row)] = i
	}
	delete(rows, "")
	return rows
}

// chooseIdentifiers returns the fields that tell rows apart best: those of the key, then links, then texts.
func (rp *repairer) chooseIdentifiers() []*storedField {
	const most = 3
	ranks, widest := map[*storedField]int{}, 0
	for _, sf := range rp.fields {
		inKey := slices.Contains(rp.source.Key, sf.field.Name)
		if !sf.form.All && (sf.as == model.Text || sf.as == model.URL || inKey || !sf.field.Store) {
			ranks[sf] = len(rp.index(sf))
			widest = max(widest, ranks[sf])
		}
	}
	identifiers := slices.DeleteFunc(slices.Clone(rp.fields), func(sf *storedField) bool { return ranks[sf] == 0 || 10*ranks[sf] < 8*widest })
	order := func(sf *storedField) int {
		switch {
		case slices.Contains(rp.source.Key, sf.field.Name):
			return 0
		case sf.field.Name == "url" || !sf.field.Store:
			return 1
		case sf.as == model.Text:
			return 2
		default:
			return 3
		}
	}
	slices.SortStableFunc(identifiers, func(a, b *storedField) int { return cmp.Compare(order(a), order(b)) })
	return identifiers[:min(len(identifiers), most)]
}

// repairFields searches for the selectors of each field, and records the changes only if all have an answer.
func (rp *repairer) repairFields(path []string, fields []*storedField, try func(*storedField) ([]string, error)) error {
	found := map[*storedField][]string{}
	for _, sf := range fields {
		selectors, err := try(sf)
		switch {
		case err == nil:
			found[sf] = selectors
		case errors.Is(err, errUnproven) && slices.Contains(rp.source.Key, sf.field.Name):
			return fmt.Errorf("the items are on the page, but their `%s` is not what was stored, so each would become a new row: "+
				"if the site has changed it, write the selectors by hand", sf.field.Name)
		case !errors.Is(err, errUnproven):
			return fmt.Errorf("`%s` could not be proved, since %w: write its selector by hand or remove it, then repair again", sf.field.Name, err)
		default:
			return fmt.Errorf("the stored values of `%s` are not on the page beyond doubt: write its selector by hand, "+
				"or remove it or mark it `may_be_empty` if the site no longer shows it, then repair again", sf.field.Name)
		}
	}
	for _, sf := range fields {
		if found[sf] != nil {
			rp.changeField(path, sf, found[sf])
		}
	}
	return nil
}

func (rp *repairer) changeField(path []string, sf *storedField, selectors []string) {
	fields, format := &rp.repaired.Fields, rp.source.Format
	if path[0] == "detail" {
		detail := *rp.repaired.Detail
		rp.repaired.Detail = &detail
		fields, format = &detail.Fields, detail.Format
	}
	field := sf.field
	field.Forms = nil
	for _, text := range selectors {
		form := sf.form
		form.Select, form.Column = text, nil
		field.Forms = append(field.Forms, form)
	}
	*fields = slices.Clone(*fields)
	(*fields)[slices.IndexFunc(*fields, func(f config.Field) bool { return f.Name == field.Name })] = field

	change := edit.Change{Path: append(slices.Clone(path), field.Name), Selectors: selectors, Whole: wholeField(sf, selectors), Replace: len(sf.form.Column) > 0}
	if implied := impliedType(selectors); format != config.JSON && implied != sf.form.Type && implied != impliedType([]string{sf.form.Select}) {
		change.Type = string(sf.form.Type)
	}
	rp.changes = append(rp.changes, change)
}

// wholeField writes a field out with new selectors.
func wholeField(sf *storedField, selectors []string) edit.Value {
	var long edit.Map
	long.Add("select", edit.Texts(selectors))
	if sf.form.Regex != nil {
		long.Add("regex", edit.Text(sf.form.Regex.String()))
	}
	addRewriting(&long, sf.form)
	long.Add("template", edit.Text(sf.form.Template))
	if sf.form.Type != impliedType(selectors) || len(long) > 1 {
		long.Add("type", edit.Text(sf.form.Type))
	}
	if sf.form.Expr != nil {
		long.Add("expr", edit.Text(sf.form.Expr.String()))
	}
	for _, flag := range []struct {
		key, value string
		set        bool
	}{
		{"year", "future", sf.form.Future}, {"year", "past", sf.form.Past}, {"may_vary", "true", sf.field.MayVary},
		{"strip_tags", "true", sf.form.StripTags}, {"all", "true", sf.form.All}, {"required", "true", sf.field.Required},
		{"may_be_empty", "true", sf.field.MayBeEmpty}, {"store", "false", !sf.field.Store}, {"redact", "true", sf.field.Redact},
	} {
		if flag.set {
			long.Add(flag.key, edit.Raw(flag.value))
		}
	}
	long.Add("drop_params", edit.List(sf.form.DropParams))
	if len(long) == 1 {
		return edit.Texts(selectors)
	}
	return long
}

// changeKey records a new selector for a key that is not a field.
func (rp *repairer) changeKey(key *string, text string, path ...string) {
	if *key != text {
		*key = text
		rp.changes = append(rp.changes, edit.Change{Path: path, Selectors: []string{text}, Whole: edit.Text(text)})
	}
}
