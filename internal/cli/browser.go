package cli

import (
	"fmt"
	"os"

	"sujip/internal/config"
	"sujip/internal/fetch/browser"
	"sujip/internal/fetch/gate"
)

// browser returns the one browser behind a gate. Chromium starts only when a page needs it.
func (a *app) browser(g *gate.Gate) *browser.Browser {
	if a.browsers[g] == nil {
		a.browsers[g] = browser.New(g, a.log)
		a.onClose(a.browsers[g].Close)
	}
	return a.browsers[g]
}

// screenshot is the picture that `try --screenshot` asks for.
type screenshot struct {
	path string
	png  []byte
	err  error
}

func (c *tryCmd) checkScreenshot(source *config.Source) error {
	switch {
	case c.Screenshot == "":
		return nil
	case c.File != "":
		return usagef("--screenshot shows the browser's page, and with --file nothing is rendered: give one of them")
	case source.Browser == nil:
		return usagef("--screenshot shows the browser's page, and %s has no `browser`: set `browser: true`", source.Name)
	}
	return nil
}

func (s *screenshot) take(png []byte, err error) { s.png, s.err = png, err }

// save writes the picture. There is none if the page was never opened, which the trial's own error explains.
func (s *screenshot) save(a *app) error {
	if s.err != nil {
		return fmt.Errorf("no screenshot: %w", s.err)
	}
	if s.png == nil {
		return nil
	}
	if err := os.WriteFile(s.path, s.png, 0o600); err != nil {
		return fmt.Errorf("save the screenshot: %w", err)
	}
	a.say("Saved what the browser saw in %s.", s.path)
	return nil
}
