package api

import (
	"context"
	"strconv"
	"strings"
	"time"

	"github.com/graph-gophers/graphql-go"

	"sujip/internal/posting"
	"sujip/internal/posting/match"
)

// graphRoot resolves schema.graphql. The library finds each method by its field's name.
type graphRoot struct{ server *server }

// given returns an optional argument, or the zero value.
func given[T any](argument *T) (value T) {
	if argument != nil {
		value = *argument
	}
	return value
}

type registerArguments struct {
	WorkspaceID *graphql.ID
	Request     struct{ SourceURL, Body, Profile *string }
}

func (g *graphRoot) RegisterJd(ctx context.Context, args registerArguments) (*registration, error) {
	spent := budgetOf(ctx)
	if err := spent.call(); err != nil {
		return nil, err
	}
	result, err := g.server.daemon.RegisterPosting(ctx, posting.Request{
		Workspace: string(given(args.WorkspaceID)),
		URL:       given(args.Request.SourceURL), Text: given(args.Request.Body), Profile: given(args.Request.Profile),
	})
	if err != nil {
		return nil, err
	}
	return &registration{result, spent}, nil
}

type idArguments struct {
	WorkspaceID *graphql.ID
	ID          graphql.ID
}

// one spends a call on a posting, which use gets or changes.
func (a idArguments) one(ctx context.Context, use func(ctx context.Context, workspace string, id int64) (*posting.Posting, error)) (*jd, error) {
	spent := budgetOf(ctx)
	if err := spent.call(); err != nil {
		return nil, err
	}
	id, err := postingID(string(a.ID))
	if err != nil {
		return nil, err
	}
	found, err := use(ctx, string(given(a.WorkspaceID)), id)
	if err != nil {
		return nil, err
	}
	return &jd{found, spent}, nil
}

func (g *graphRoot) Jd(ctx context.Context, args idArguments) (*jd, error) {
	return args.one(ctx, g.server.daemon.App().Posting)
}

func (g *graphRoot) JdInsight(ctx context.Context, args struct {
	WorkspaceID *graphql.ID
	JdID        graphql.ID
},
) (*insight, error) {
	found, err := g.Jd(ctx, idArguments{args.WorkspaceID, args.JdID})
	if err != nil {
		return nil, err
	}
	return found.Insight(), nil
}

func (g *graphRoot) MarkJdCompleted(ctx context.Context, args idArguments) (*jd, error) {
	return args.one(ctx, func(ctx context.Context, workspace string, id int64) (*posting.Posting, error) {
		return g.server.daemon.App().ChangePosting(ctx, workspace, id, posting.Patch{Status: posting.Some(posting.Completed)})
	})
}

func (g *graphRoot) UpdateJd(ctx context.Context, args struct {
	WorkspaceID *graphql.ID
	ID          graphql.ID
	Request     updateRequest
},
) (*jd, error) {
	return idArguments{args.WorkspaceID, args.ID}.one(ctx, func(ctx context.Context, workspace string, id int64) (*posting.Posting, error) {
		return g.server.daemon.App().ChangePosting(ctx, workspace, id, args.Request.patch())
	})
}

type updateRequest struct {
	Status                                                                                       *string
	Notes, PositionTitle, CompanyName, CompanyIntro, Deadline                                    graphql.NullString
	Responsibilities, RequiredExperiences, PreferredExperiences, HiringProcess, CoreCompetencies *[]string
}

func (r updateRequest) patch() posting.Patch {
	text := func(s graphql.NullString) posting.Optional[string] {
		return posting.Optional[string]{Given: s.Set, Value: given(s.Value)}
	}
	list := func(items *[]string) posting.Optional[[]string] {
		return posting.Optional[[]string]{Given: items != nil, Value: given(items)}
	}
	return posting.Patch{
		Status: posting.Optional[posting.Status]{Given: r.Status != nil, Value: fromEnum[posting.Status](r.Status)},
		Notes:  text(r.Notes), Title: text(r.PositionTitle), Company: text(r.CompanyName), CompanyIntro: text(r.CompanyIntro), Deadline: text(r.Deadline),
		Responsibilities: list(r.Responsibilities), Requirements: list(r.RequiredExperiences), Preferred: list(r.PreferredExperiences),
		HiringProcess: list(r.HiringProcess), Skills: list(r.CoreCompetencies),
	}
}

// fromEnum reads an enum's value, which is the REST API's in capitals.
func fromEnum[T ~string](value *string) T { return T(strings.ToLower(given(value))) }

func (g *graphRoot) DeleteJd(ctx context.Context, args idArguments) (*graphql.ID, error) {
	_, err := args.one(ctx, func(ctx context.Context, workspace string, id int64) (*posting.Posting, error) {
		return nil, g.server.daemon.App().DeletePosting(ctx, workspace, id)
	})
	if err != nil {
		return nil, err
	}
	return &args.ID, nil
}

type listArguments struct {
	WorkspaceID, Before  *graphql.ID
	Limit, ClosesWithin  *int32
	Sort, Status, Search *string
}

func (a listArguments) query() (q posting.Query, err error) {
	q = posting.Query{
		Workspace: string(given(a.WorkspaceID)), Limit: int(given(a.Limit)), Search: given(a.Search),
		Sort: fromEnum[posting.Sort](a.Sort), Status: fromEnum[posting.Status](a.Status),
	}
	if a.ClosesWithin != nil {
		q.ClosesWithin = new(int(*a.ClosesWithin))
	}
	if a.Limit != nil && q.Limit < 1 {
		return q, invalid("limit must be 1 or more")
	}
	if a.Before != nil {
		if q.After, err = strconv.ParseInt(string(*a.Before), 10, 64); err != nil || q.After < 1 {
			return q, invalid("before must be a jdId")
		}
	}
	return q, nil
}

// Jds charges for each posting as it is read, so that the budget ends a list that is too long before it is in memory.
func (g *graphRoot) Jds(ctx context.Context, args listArguments) (all []*jd, err error) {
	spent := budgetOf(ctx)
	if err := spent.call(); err != nil {
		return nil, err
	}
	q, err := args.query()
	if err != nil {
		return nil, err
	}
	_, err = g.server.daemon.App().EachPosting(ctx, q, func(found *posting.Posting) {
		spent.spend(2 * len(found.Body)) // its fields hold much of the body again
		all = append(all, &jd{found, spent})
	})
	return all, err
}

// text, optional and list charge for what goes into the reply.
func (b *budget) text(text string) string {
	b.spend(len(text))
	return text
}

func (b *budget) optional(text *string) *string {
	b.spend(len(given(text)))
	return text
}

func (b *budget) list(texts []string) []string {
	for _, text := range texts {
		b.spend(len(text))
	}
	return texts
}

type registration struct {
	result *posting.Result
	spent  *budget
}

func (r *registration) Jd() *jd {
	if r.result.Posting == nil {
		return nil
	}
	return &jd{r.result.Posting, r.spent}
}

func (r *registration) Candidates() []*candidate {
	all := make([]*candidate, len(r.result.Candidates))
	for i, one := range r.result.Candidates {
		all[i] = &candidate{one, r.spent}
	}
	return all
}

type candidate struct {
	of    posting.Candidate
	spent *budget
}

func (c *candidate) Title() string { return c.spent.text(c.of.Title) }
func (c *candidate) Body() string  { return c.spent.text(c.of.Body) }

type jd struct {
	of    *posting.Posting
	spent *budget
}

func (j *jd) JdID() graphql.ID               { return graphql.ID(strconv.FormatInt(*j.of.ID, 10)) }
func (j *jd) SourceURL() *string             { return j.spent.optional(j.of.SourceURL) }
func (j *jd) SourceBody() string             { return j.spent.text(j.of.Body) }
func (j *jd) CompanyName() *string           { return j.spent.optional(j.of.Company) }
func (j *jd) PositionTitle() string          { return j.spent.text(j.of.Title) }
func (j *jd) CompanyIntro() *string          { return j.spent.optional(j.of.CompanyIntro) }
func (j *jd) Responsibilities() []string     { return j.spent.list(j.of.Responsibilities) }
func (j *jd) RequiredExperiences() []string  { return j.spent.list(j.of.Requirements) }
func (j *jd) PreferredExperiences() []string { return j.spent.list(j.of.Preferred) }
func (j *jd) HiringProcess() []string        { return j.spent.list(j.of.HiringProcess) }
func (j *jd) CoreCompetencies() []string     { return j.spent.list(j.of.Skills) }
func (j *jd) Deadline() *string              { return j.of.Deadline }
func (j *jd) Status() string                 { return strings.ToUpper(string(j.of.Status)) }
func (j *jd) Notes() *string                 { return j.spent.optional(j.of.Notes) }
func (j *jd) CreatedAt() string              { return j.of.Created.UTC().Format(time.RFC3339) }

func (j *jd) Insight() *insight {
	if j.of.Strategy == nil {
		return nil
	}
	return &insight{j.of.Strategy, j.spent}
}

type insight struct {
	of    *match.Strategy
	spent *budget
}

func (i *insight) Strategy() string {
	lines := []string{i.of.Summary}
	for _, match := range i.of.Matches {
		lines = append(lines, "✓ "+match.Requirement+" ← "+match.Experience)
	}
	for _, gap := range i.of.Gaps {
		lines = append(lines, "✗ "+gap)
	}
	return i.spent.text(strings.Join(lines, "\n"))
}
