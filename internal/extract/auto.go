package extract

import (
	"html"
	"strconv"
	"strings"

	"sujip/internal/config"
	"sujip/internal/html/content"
	"sujip/internal/model"
	"sujip/internal/value"
)

// auto returns a built-in input. All but the position describe the page, and so are worked out once.
func (at *scope) auto(f *form) []input {
	if f.Auto == config.AutoPosition && at.position > 0 {
		return []input{{text: strconv.Itoa(at.position), notation: value.JSON}}
	}
	s := at.opened
	if s.doc == nil {
		return nil
	}
	text, known := s.autos[f.Auto]
	if !known {
		switch f.Auto {
		case config.AutoText:
			text = content.Text(s.doc)
		case config.AutoMarkdown:
			var err error
			if text, err = content.Markdown(s.doc); err != nil {
				s.spend(s.bytesLeft + 1)
			}
		case config.AutoTitle:
			text = content.Title(s.doc)
		case config.AutoImage:
			text = content.Image(s.doc)
		case config.AutoPublished:
			text = content.Published(s.doc)
		}
		if s.autos == nil {
			s.autos = map[config.Auto]string{}
		}
		text = clean(text)
		s.autos[f.Auto] = text
	}
	if text == "" {
		return nil
	}
	if f.Type == model.HTML {
		text = textAsHTML(text)
	}
	return []input{{text: text}}
}

func textAsHTML(text string) string {
	return strings.ReplaceAll(html.EscapeString(strings.TrimSpace(text)), "\n", "<br>")
}
