package extract

import (
	"slices"

	"github.com/tidwall/gjson"
)

// maxErrors is how many different errors of one reply are read.
const maxErrors = 3

// GraphQLErrors returns the first few messages under a GraphQL reply's `errors`.
func GraphQLErrors(body string) []string { return graphQLErrors(gjson.Parse(body)) }

// GraphQLErrors does the same for a page that has been read.
func (p *Parsed) GraphQLErrors() []string { return graphQLErrors(p.json) }

func graphQLErrors(reply gjson.Result) (messages []string) {
	if reply.IsArray() { // the reply to a batch of queries
		reply = reply.Get("#(errors)")
	}
	for _, entry := range jsonItems(reply.Get("errors")) {
		if message := entry.Get("message"); message.Exists() {
			entry = message
		}
		if text := jsonInput(entry).text; text != "" && !slices.Contains(messages, text) {
			if messages = append(messages, text); len(messages) == maxErrors {
				break
			}
		}
	}
	return messages
}
