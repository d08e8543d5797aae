package collect

import (
	"context"
	"strings"

	"sujip/internal/config"
	"sujip/internal/model"
)

// values returns what fills a start URL's placeholders. A run that passes midnight keeps the day on which it began.
func (j *job) values(start config.StartURL) config.Values {
	return config.Values{Set: start.Set, Now: j.start.Started.In(j.source.Timezone)}
}

// filled returns the start URL with all but {page} filled in.
func (j *job) filled(start config.StartURL) config.StartURL {
	return config.StartURL{URL: j.values(start).URL(start.URL), Set: start.Set}
}

// unsendable returns why no request can be made for a start URL from `url_sql`, or nil.
func (j *job) unsendable(start config.StartURL) error {
	if j.source.URLSQL == "" {
		return nil
	}
	if err := j.source.CheckStart(start); err != nil {
		return model.Faultf(model.AddressDenied, "nothing was asked for: %v", err)
	}
	return nil
}

// failedFrontier stands for a start URL that has no first page.
type failedFrontier struct {
	address string
	err     error
}

func (f failedFrontier) next(context.Context, int) (*listPage, error) {
	return &listPage{address: f.address}, f.err
}

func (failedFrontier) again(bool) bool { return false }

func (failedFrontier) close() {}

// problem adds to a page's address the values that tell its start URL from others with the same address.
func (s *startURL) problem(address string, err error, otherwise model.Reason) *model.Problem {
	return s.Collector.problem(config.WithFragment(address, s.identity.fragment), err, otherwise)
}

// withVariables makes the identity of a start URL's pages hold the values that only their headers or body do.
func (i startIdentity) withVariables(source *config.Source, start config.StartURL) startIdentity {
	used := source.VariablesOf(start)
	if len(used.InURL)+len(used.Elsewhere) == 0 && !used.Dated {
		return i
	}
	i.heir, i.dated, i.fragment = false, used.Dated, source.Fragment(start)
	for _, name := range used.Elsewhere {
		i.sent += " " + model.Key(name, start.Set[name])
	}
	return i
}

// on keeps the dates of a job's day out of the identity.
func (i startIdentity) on(j *job, start config.StartURL) startIdentity {
	if !i.dated {
		return i
	}
	templates := []string{start.URL}
	if j.source.Pages != nil {
		templates = append(templates, j.source.Pages.First)
	}
	// Piece by piece, so that a date is also found in a next link which has its parameters in another order.
	pieces := func(values config.Values, template string) []string {
		return strings.Split(strings.NewReplacer("?", "&", "{page}", "&").Replace(values.URL(template)), "&")
	}
	var pairs []string
	for _, template := range templates {
		dated := pieces(j.values(start), template)
		undated := pieces(config.Values{Set: start.Set}, template)
		for at := range min(len(dated), len(undated)) {
			if dated[at] != undated[at] {
				pairs = append(pairs, dated[at], undated[at])
			}
		}
	}
	i.undated = strings.NewReplacer(pairs...)
	return i
}
