package extract

import (
	"net/url"

	"sujip/internal/html/markdown"
	"sujip/internal/model"
)

func readMarkdown(markup string, base *url.URL) model.Value {
	text, err := markdown.FromString(markup, base)
	if err != nil {
		return model.Bad(markup, err.Error()+": narrow the selector, or use `type: text`")
	}
	return textValue(text)
}
