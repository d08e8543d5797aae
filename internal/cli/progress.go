package cli

import (
	"fmt"
	"os"
	"time"

	"github.com/vbauerster/mpb/v8"
	"github.com/vbauerster/mpb/v8/decor"
	"golang.org/x/term"

	"sujip/internal/collect"
	"sujip/internal/model"
)

const redraw = 150 * time.Millisecond

// bars draws a progress bar for each run under way. A nil *bars draws nothing.
type bars struct {
	container *mpb.Progress
	restore   func()
}

// newBars returns nil unless stderr is a terminal.
func (e *env) newBars() *bars {
	if !term.IsTerminal(int(os.Stderr.Fd())) || os.Getenv("TERM") == "dumb" {
		return nil
	}
	container := mpb.New(mpb.WithOutput(os.Stderr), mpb.WithWidth(24), mpb.WithRefreshRate(redraw))
	return &bars{container: container, restore: e.console.divert(container)}
}

// watch draws a run's bar until stop is called.
func (b *bars) watch(name string, progress *collect.Progress) (stop func(model.Run)) {
	if b == nil {
		return func(model.Run) {}
	}
	bar := b.container.AddBar(0,
		mpb.PrependDecorators(decor.Name(name, decor.WCSyncSpaceR)),
		mpb.AppendDecorators(decor.Any(func(decor.Statistics) string {
			return fmt.Sprintf("%d/%d pages, %s", progress.Done.Load(), progress.Due.Load(), counted(int(progress.Items.Load()), "item"))
		})))
	done := make(chan struct{})
	go func() {
		defer bar.Abort(true)
		for {
			bar.SetTotal(max(1, progress.Due.Load()), false)
			bar.SetCurrent(progress.Done.Load())
			select {
			case <-done:
				return
			case <-time.After(redraw):
			}
		}
	}()
	return func(model.Run) { close(done) }
}

// close takes the bars off the screen.
func (b *bars) close() {
	if b != nil {
		b.restore()
		b.container.Wait()
	}
}
