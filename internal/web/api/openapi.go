package api

import (
	"encoding/json"
	"errors"
	"maps"
	"net/http"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/google/jsonschema-go/jsonschema"

	"sujip/internal/html/content"
	"sujip/internal/model"
	"sujip/internal/posting"
	"sujip/internal/posting/match"
	"sujip/internal/web"
)

// document is the part of OpenAPI 3.1 that sujip uses.
type document struct {
	OpenAPI    string                          `json:"openapi"`
	Info       map[string]string               `json:"info"`
	Security   []map[string][]string           `json:"security"`
	Paths      map[string]map[string]operation `json:"paths"`
	Components struct {
		Schemas         map[string]*jsonschema.Schema `json:"schemas"`
		SecuritySchemes map[string]map[string]string  `json:"securitySchemes"`
	} `json:"components"`
}

type operation struct {
	ID         string                `json:"operationId"`
	Summary    string                `json:"summary"`
	Security   []map[string][]string `json:"security,omitzero"`
	Parameters []parameter           `json:"parameters,omitempty"`
	Body       *message              `json:"requestBody,omitempty"`
	Responses  map[string]message    `json:"responses"`
}

type parameter struct {
	Name        string             `json:"name"`
	In          string             `json:"in"`
	Required    bool               `json:"required,omitempty"`
	Description string             `json:"description,omitempty"`
	Schema      *jsonschema.Schema `json:"schema"`
}

// message is a request's body or a response.
type message struct {
	Description string           `json:"description,omitempty"`
	Required    bool             `json:"required,omitempty"`
	Content     map[string]media `json:"content,omitempty"`
}

type media struct {
	Schema *jsonschema.Schema `json:"schema"`
}

func (s *server) openAPI(w http.ResponseWriter, _ *http.Request) error {
	shapes := newShapes()
	doc := document{
		OpenAPI:  "3.1.0",
		Info:     map[string]string{"title": "sujip", "version": s.version, "description": "Sources, runs, rows and job postings."},
		Security: []map[string][]string{{"token": {}}},
		Paths:    map[string]map[string]operation{},
	}
	if s.daemon.Config().Server.Token == "" {
		doc.Security = append(doc.Security, map[string][]string{})
	}
	doc.Components.Schemas = shapes.named
	doc.Components.SecuritySchemes = map[string]map[string]string{
		"token": {"type": "http", "scheme": "bearer", "description": "The value of `server.token`."},
	}
	for _, route := range s.routes() {
		if doc.Paths[route.path] == nil {
			doc.Paths[route.path] = map[string]operation{}
		}
		doc.Paths[route.path][strings.ToLower(route.method)] = shapes.operation(route)
	}
	if shapes.err != nil {
		return shapes.err
	}
	return web.JSON(w, http.StatusOK, doc)
}

// shapes derives schemas from the very types that are sent and read.
type shapes struct {
	known map[reflect.Type]*jsonschema.Schema
	named map[string]*jsonschema.Schema
	err   error
}

func newShapes() *shapes {
	s := &shapes{named: map[string]*jsonschema.Schema{}, known: map[reflect.Type]*jsonschema.Schema{
		reflect.TypeFor[time.Time]():                        {Type: "string", Format: "date-time"},
		reflect.TypeFor[json.RawMessage]():                  {},
		reflect.TypeFor[posting.Status]():                   statusSchema(),
		reflect.TypeFor[posting.Optional[posting.Status]](): statusSchema(),
		reflect.TypeFor[posting.Optional[string]]():         {Types: []string{"string", "null"}},
		reflect.TypeFor[posting.Optional[[]string]]():       {Type: "array", Items: &jsonschema.Schema{Type: "string"}},
		reflect.TypeFor[model.Status]():                     {Type: "string", Enum: []any{model.Running}},
		reflect.TypeFor[[]json.RawMessage](): {Type: "array", Items: &jsonschema.Schema{Type: "object",
			Description: "The table's fields, then _id, _source, _key, _first_run, _run, _first_seen and _updated."}},
	}}
	status := s.known[reflect.TypeFor[model.Status]()]
	for _, verdict := range verdicts() {
		status.Enum = append(status.Enum, verdict)
	}
	// A type comes after those that it holds.
	name[model.Problem](s, "Problem")
	name[model.Run](s, "Run")
	name[source](s, "Source")
	name[match.Strategy](s, "Strategy")
	name[posting.Posting](s, "Posting")
	name[posting.Candidate](s, "Candidate")
	name[content.Article](s, "Article")
	name[web.ErrorReply](s, "Error")
	return s
}

// name makes T a component, which later schemas refer to.
func name[T any](s *shapes, title string) {
	s.named[title] = s.of(reflect.TypeFor[T](), true)
	s.known[reflect.TypeFor[T]()] = &jsonschema.Schema{Ref: "#/components/schemas/" + title}
}

func (s *shapes) of(t reflect.Type, isReply bool) *jsonschema.Schema {
	schema, err := jsonschema.ForType(t, &jsonschema.ForOptions{TypeSchemas: s.known})
	s.err = errors.Join(s.err, err)
	adjust(schema, isReply)
	return schema
}

// adjust says what Go's types do not: no list is null, and a later version may add to a reply.
func adjust(schema *jsonschema.Schema, isReply bool) {
	if schema == nil {
		return
	}
	switch {
	case slices.Contains(schema.Types, "array"):
		schema.Type, schema.Types = "array", nil
	case schema.Ref != "" && schema.Types != nil: // a pointer to a component
		*schema = jsonschema.Schema{Description: schema.Description, AnyOf: []*jsonschema.Schema{{Ref: schema.Ref}, {Type: "null"}}}
	case schema.Properties != nil && isReply:
		schema.AdditionalProperties = nil
	}
	for _, inner := range append(slices.Collect(maps.Values(schema.Properties)), schema.Items) {
		adjust(inner, isReply)
	}
}

func (s *shapes) asJSON(t reflect.Type, isReply bool) map[string]media {
	return map[string]media{"application/json": {s.of(t, isReply)}}
}

func (s *shapes) operation(r route) operation {
	op := operation{ID: r.id, Summary: r.summary, Responses: map[string]message{"default": {
		Description: "Any other error, such as `unauthorized`, `too_large` or `unavailable`.",
		Content:     s.asJSON(reflect.TypeFor[web.ErrorReply](), true),
	}}}
	if r.path == web.HealthPath {
		op.Security = []map[string][]string{}
	}
	if _, rest, found := strings.Cut(r.path, "{"); found {
		wildcard, _, _ := strings.Cut(rest, "}")
		op.Parameters = []parameter{{Name: wildcard, In: "path", Required: true, Schema: &jsonschema.Schema{Type: "string"}}}
	}
	op.Parameters = append(op.Parameters, r.query...)
	if r.body != nil {
		op.Body = &message{Required: true, Content: s.asJSON(r.body, false)}
	}
	for _, reply := range r.replies {
		response := message{Description: reply.description}
		if reply.json != nil {
			response.Content = s.asJSON(reply.json, true)
		} else if reply.media != "" {
			response.Content = map[string]media{reply.media: {&jsonschema.Schema{Type: "string"}}}
		}
		op.Responses[strconv.Itoa(reply.status)] = response
	}
	return op
}

func marshal[T int | string](value T) json.RawMessage {
	text, _ := json.Marshal(value) // neither type can fail
	return text
}
