package api

import (
	"context"
	_ "embed"
	"encoding/json"
	"net/http"
	"strings"
	"sync/atomic"

	"github.com/graph-gophers/graphql-go"
	grapherrors "github.com/graph-gophers/graphql-go/errors"
	graphlog "github.com/graph-gophers/graphql-go/log"
	"github.com/graph-gophers/graphql-go/trace/noop"

	"sujip/internal/web"
)

//go:embed schema.graphql
var graphSchema string

// The limits of one GraphQL request.
const (
	maxQueryBytes = 128 << 10
	maxDepth      = 15 // just enough for the introspection query of GraphiQL and code generators
	maxSelections = 500
	maxCalls      = 10 // of queries and mutations: aliases could repeat a fetch at will
	// maxWork is in bytes: those of the postings read, those of the reply's texts, and fieldWork for each field.
	maxWork   = 64 << 20
	fieldWork = 200
)

type graphRequest struct {
	Query         string                     `json:"query"`
	OperationName *string                    `json:"operationName,omitempty"`
	Variables     map[string]json.RawMessage `json:"variables,omitempty"`
	Extensions    json.RawMessage            `json:"extensions,omitempty" jsonschema:"Ignored."`
}

type graphReply struct {
	Data   json.RawMessage `json:"data,omitempty"`
	Errors []graphError    `json:"errors,omitempty"`
}

type graphError struct {
	Message    string                 `json:"message"`
	Locations  []grapherrors.Location `json:"locations,omitempty"`
	Path       []any                  `json:"path,omitempty"`
	Extensions graphCode              `json:"extensions"`
}

type graphCode struct {
	Code string `json:"code"`
}

func (s *server) newGraph() *graphql.Schema {
	return graphql.MustParseSchema(graphSchema, &graphRoot{s}, graphql.UseStringDescriptions(), graphql.DisableFieldSelections(),
		graphql.MaxQueryLength(maxQueryBytes), graphql.MaxDepth(maxDepth), graphql.MaxSelections(maxSelections),
		graphql.Tracer(meter{}), graphql.Logger(graphlog.LoggerFunc(func(_ context.Context, value any) {
			s.daemon.Log.Error("a GraphQL request failed", "panic", value)
		})))
}

func (s *server) graphQL(w http.ResponseWriter, r *http.Request) error {
	request, err := readJSON[graphRequest](r)
	if err != nil {
		return err
	}
	if strings.TrimSpace(request.Query) == "" {
		return invalid("give a GraphQL document in query")
	}
	ctx, stop := context.WithCancelCause(r.Context())
	defer stop(nil)
	result := s.graph.Exec(context.WithValue(ctx, budgetKey{}, &budget{stop: stop}),
		request.Query, given(request.OperationName), variables(request.Variables))
	if ctx.Err() != nil {
		result = &graphql.Response{Errors: []*grapherrors.QueryError{{ResolverError: context.Cause(ctx)}}}
	}

	const mostErrors = 20
	reply := graphReply{Data: result.Data}
	for _, fault := range result.Errors[:min(len(result.Errors), mostErrors)] {
		explained := &web.Error{Code: "invalid_query", Message: shorten(fault.Message)}
		if fault.ResolverError != nil {
			explained = s.explain(ctx, fault.ResolverError)
		}
		reply.Errors = append(reply.Errors, graphError{explained.Message, fault.Locations, fault.Path, graphCode{explained.Code}})
	}
	return web.JSON(w, http.StatusOK, reply)
}

// variables keeps a long whole number as its digits. It can only be an ID, and as a float it could name another workspace.
func variables(raw map[string]json.RawMessage) map[string]any {
	values := make(map[string]any, len(raw))
	for name, text := range raw {
		var value any
		if isLong := len(text) > 15 && strings.Trim(string(text), "-0123456789") == ""; isLong || json.Unmarshal(text, &value) != nil {
			value = string(text)
		}
		values[name] = value
	}
	return values
}

// budget is what one request has used. A query that is short and shallow can still ask for much, through lists and aliases.
type budget struct {
	calls, work atomic.Int64
	stop        context.CancelCauseFunc
}

type budgetKey struct{}

func budgetOf(ctx context.Context) *budget { return ctx.Value(budgetKey{}).(*budget) }

func tooCostly(format string, args ...any) error {
	return web.Errorf(http.StatusBadRequest, "too_costly", format, args...)
}

// call refuses only the call that is one too many, so that the caller still learns what the others stored.
func (b *budget) call() error {
	if b.calls.Add(1) > maxCalls {
		return tooCostly("a request makes at most %d calls of queries and mutations: send the rest in another", maxCalls)
	}
	return nil
}

// spend ends the request once its work is over the limit.
func (b *budget) spend(bytes int) {
	if b.work.Add(int64(bytes)) > maxWork {
		b.stop(tooCostly("the answer is too large: ask for fewer fields, or page through jds with limit and before"))
	}
}

// meter charges for every field, those of introspection too.
type meter struct{ noop.Tracer }

func (meter) TraceField(ctx context.Context, _, _, _ string, _ bool, _ map[string]any) (context.Context, func(*grapherrors.QueryError)) {
	budgetOf(ctx).spend(fieldWork)
	return ctx, func(*grapherrors.QueryError) {}
}
