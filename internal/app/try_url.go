package app

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"sujip/internal/collect"
	"sujip/internal/config"
	"sujip/internal/edit"
	"sujip/internal/infer"
	"sujip/internal/model"
)

// TryURLInput is a page to read without a source.
type TryURLInput struct {
	URL      string
	Saved    []byte // if not nil, it stands for the URL's body, and no request is made
	Encoding string
	Browser  bool
	Items    string
	Fields   []string // each NAME=SELECTOR; those of one name are fallbacks
}

// TryURL reads the items of one page. With no selector it finds the list as Add does. The trial's source is in no file.
func (a *App) TryURL(ctx context.Context, in TryURLInput) (*collect.Trial, error) {
	address, err := webAddress(in.URL)
	fields, fieldsErr := parseFields(in.Fields)
	if err = cmp.Or(err, checkEncoding(in.Encoding), fieldsErr); err != nil {
		return nil, err
	}
	site, err := a.site(ctx, AddInput{Saved: in.Saved, Encoding: in.Encoding, Browser: in.Browser}, address)
	if err != nil {
		return nil, err
	}
	var draft *infer.Draft
	page := site.Page
	if in.Items == "" && len(fields) == 0 {
		if draft, page, err = infer.Propose(ctx, site); errors.Is(err, infer.ErrNoList) || errors.Is(err, infer.ErrNoArray) {
			err = errors.New("found no list: name its items with --items SELECTOR, or single values with --field NAME=SELECTOR; if JavaScript draws it, add --browser")
		}
	} else {
		draft, err = infer.Complete(site, infer.Selection{Items: in.Items, Fields: fields})
	}
	if err != nil {
		return nil, err
	}
	source, err := a.sourceOf(*draft)
	if err != nil {
		return nil, err
	}
	trial, err := collect.New(collect.Options{Config: a.Config, Log: a.Log}).TryPage(ctx, source, page)
	if err != nil {
		return nil, err
	}
	if trial.Read.Hint = "no --field matches anything on the page"; source.Items != "" {
		trial.Read.Hint = fmt.Sprintf("`%s` matches nothing on the page", source.Items)
	} else if len(fields) == 0 {
		trial.Read.Hint = fmt.Sprintf("the %s lists nothing", source.Format)
	}
	return trial, nil
}

func parseFields(given []string) (fields []infer.Field, err error) {
	for _, text := range given {
		name, selector, _ := strings.Cut(text, "=")
		if name, selector = strings.TrimSpace(name), strings.TrimSpace(selector); selector == "" || !config.IsColumnName(name) {
			return nil, &InputError{"field", fmt.Errorf("%q is not NAME=SELECTOR, such as title=h2, with a name of letters, digits and _", text)}
		}
		if at := slices.IndexFunc(fields, func(f infer.Field) bool { return f.Name == name }); at >= 0 {
			fields[at].Select = append(fields[at].Select, selector)
		} else {
			fields = append(fields, infer.Field{Name: name, Select: []string{selector}})
		}
	}
	return fields, nil
}

// sourceOf checks a draft as a config of its own, whose source gives every item of one page that has been fetched.
func (a *App) sourceOf(draft infer.Draft) (*config.Source, error) {
	draft.Next, draft.Counted, draft.Total, draft.MaxPages, draft.Form, draft.Key = "", nil, "", 0, nil, nil
	draft.URL = strings.NewReplacer("{", "%7B", "}", "%7D").Replace(draft.URL)
	text := "defaults: {mode: " + string(model.Append) + "}\n"
	if a.Config.TimezoneGiven {
		text += "timezone: " + a.Config.Timezone.String() + "\n"
	}
	text += "sources:\n" + strings.Join(edit.ListEntry(draft.Entry("page", config.HTML)), "\n")
	cfg, err := config.Parse("try", []byte(text))
	if problems, ok := errors.AsType[config.Problems](err); ok {
		lines := make([]string, len(problems))
		for i, problem := range problems {
			lines[i] = problem.Message
			if rest, isField := strings.CutPrefix(problem.Message, "fields."); isField {
				lines[i] = "--field " + rest
			} else if strings.HasPrefix(problem.Message, "items:") {
				lines[i] = "--" + problem.Message
			}
		}
		return nil, Invalidf("%s", strings.Join(lines, "\n"))
	} else if err != nil {
		return nil, err
	}
	cfg.Sources[0].File = ""
	return cfg.Sources[0], nil
}
