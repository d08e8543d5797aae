package browser

import (
	"context"
	"fmt"
	"time"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/page"
)

const (
	tallestScreenshot = 10_000
	screenshotTimeout = 10 * time.Second
)

// screenshot returns a PNG of the page from its top.
func (w *window) screenshot() ([]byte, error) {
	ctx, cancel := context.WithTimeout(w.ctx, screenshotTimeout)
	defer cancel()
	layout, err := cdp.Call(ctx, w.cdp, page.GetLayoutMetrics, cdp.Empty{})
	if err != nil {
		return nil, fmt.Errorf("the page does not answer: %w", err)
	}
	height := min(max(layout.CSSContentSize.Height, screenHeight), tallestScreenshot)
	shot, err := cdp.Call(ctx, w.cdp, page.CaptureScreenshot, page.CaptureScreenshotParams{
		Clip: &page.Viewport{Width: screenWidth, Height: height, Scale: 1}, CaptureBeyondViewport: new(true),
	})
	return shot.Data, err
}
