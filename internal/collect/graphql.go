package collect

import (
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"sujip/internal/extract"
	"sujip/internal/model"
)

const queryAdvice = "check the query and its `variables`"

// replyErrors is what a GraphQL server said was wrong. It is the Cause of a Fault.
type replyErrors string

func (e replyErrors) Error() string { return string(e) }

func (s *startURL) worded(messages []string) replyErrors {
	for i, message := range messages {
		messages[i] = model.Excerpt(s.Config.Hide(message))
	}
	return replyErrors(strings.Join(messages, "; "))
}

// checkGraphQL returns a fault for a reply that has errors in the place of its items. One that has both is still
// read, but its nulls may stand for what failed, so the page notes the fault.
func (s *startURL) checkGraphQL(page *listPage) error {
	if page.parsed == nil {
		return nil
	}
	said := s.worded(page.parsed.GraphQLErrors())
	if said == "" {
		return nil
	}
	fault := model.Faultf(model.Unreadable, "the GraphQL server answered with errors, %q: %s", string(said), queryAdvice)
	if fault.Cause = said; slices.ContainsFunc(page.items, func(item model.Item) bool { return s.found(item) > 0 }) {
		page.flaw = fault
		return nil
	}
	return fault
}

// explainGraphQL adds the server's own words to an HTTP error, as which most servers refuse a wrong query.
func (s *startURL) explainGraphQL(err error) error {
	fault, isFault := errors.AsType[*model.Fault](err)
	if !isFault {
		return err
	}
	said := s.worded(extract.GraphQLErrors(fault.Body))
	if said == "" {
		return err
	}
	longer := *fault
	if longer.Message += fmt.Sprintf("; its errors say %q", string(said)); fault.HTTPStatus == http.StatusBadRequest || fault.HTTPStatus == http.StatusUnprocessableEntity {
		longer.Message = fmt.Sprintf("the GraphQL server answered %d with errors, %q: %s", fault.HTTPStatus, string(said), queryAdvice)
	}
	return &longer
}
