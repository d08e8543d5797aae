package browser

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"os"
	"os/exec"
	"strings"
	"sync"
	"time"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/fetch"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/systeminfo"
	"github.com/chromedp/cdproto/target"
	"github.com/chromedp/chromedp"

	"sujip/internal/fetch/gate"
	"sujip/internal/model"
)

const (
	// pageMemory is the most that a page's process may take. The heap's own limit leaves out the DOM and buffers.
	pageMemory  = 1 << 30
	memoryEvery = 250 * time.Millisecond
	// commandTimeout bounds what the browser is asked to do outside a page's own time.
	commandTimeout = 30 * time.Second
)

// process is one run of Chromium.
type process struct {
	ctx        context.Context // chromedp's; it ends when Chromium dies
	stop       context.CancelFunc
	cdp        *chromedp.Browser
	gate       *gate.Gate
	background sync.WaitGroup

	users, pages int // under Browser.mu
	idle         *time.Timer

	mu       sync.Mutex
	profiles map[*gate.Session]*profile
	spare    []*window // the oldest first
}

// errNoSandbox is the Cause of the Fault of a Chromium that could not build its sandbox.
var errNoSandbox = errors.New("no usable sandbox")

// start launches Chromium. Root is mostly met in containers, which forbid the sandbox. There the
// browser does without it, as it then has a user of its own to hold it in.
func (b *Browser) start(ctx context.Context) (*process, error) {
	p, err := b.startWith(ctx, !b.noSandbox)
	if isRoot() && !b.noSandbox && errors.Is(err, errNoSandbox) {
		b.noSandbox = true
		b.log.Warn("the browser's sandbox needs unprivileged user namespaces, so it runs without one, as the user nobody")
		return b.startWith(ctx, false)
	}
	return p, err
}

// startWith launches Chromium once. When the process's context ends, all that it made is cleared away.
func (b *Browser) startWith(ctx context.Context, sandbox bool) (*process, error) {
	if b.life.Err() != nil {
		return nil, model.Faultf(model.Browser, "sujip is stopping")
	}
	program, err := Locate()
	if err != nil {
		return nil, err
	}
	folder, err := newFolder()
	if err != nil {
		return nil, model.Faultf(model.Browser, "the browser has no temporary folder (%v): set TMPDIR to one that can be written", err)
	}
	p := &process{gate: b.gate, profiles: map[*gate.Session]*profile{}}
	life, stop := context.WithCancel(b.life)
	started := func() {}
	options := commandOptions(program, folder.path, b.gate.UserAgent(), sandbox, func(cmd *exec.Cmd) {
		// A message holds a request's body twice, as text and in base64.
		if done, err := filterMessages(cmd, 3*int(b.gate.Network().MaxBody)+1<<20); err == nil {
			started = done
		} else {
			cmd.Err = err
		}
	})
	allocator, waitForExit := chromedp.NewExecAllocator(life, options...)
	p.ctx, _ = chromedp.NewContext(allocator, chromedp.WithBrowserOption(chromedp.WithBrowserLogf(func(format string, args ...any) {
		b.log.Debug("browser protocol", "error", fmt.Sprintf(format, args...))
	}), func(*chromedp.Browser) { started() })) // chromedp applies these when it has started the command
	p.stop = stop

	abandon := context.AfterFunc(ctx, stop)
	err = p.launch()
	started() // in case it could not
	abandon()
	b.running.Go(func() {
		<-p.ctx.Done()
		stop()
		waitForExit()
		p.background.Wait()
		if err := folder.remove(); err != nil {
			b.log.Warn("the browser's folder is left behind", "error", err)
		}
		b.log.Debug("browser stopped")
	})
	if err != nil {
		stop()
		if ctx.Err() != nil {
			return nil, ctx.Err()
		}
		return nil, startFault(program, err)
	}
	b.log.Debug("browser started", "program", program)
	return p, nil
}

func (p *process) launch() error {
	if _, err := chromedp.CallBrowser(p.ctx, target.SetDiscoverTargets, target.SetDiscoverTargetsParams{Discover: true}); err != nil {
		return err
	}
	p.cdp = chromedp.FromContext(p.ctx).Browser
	unanswered, targets := cdp.Events(p.ctx, p.cdp, fetch.RequestPaused), cdp.Events(p.ctx, p.cdp, target.TargetCreated)
	p.background.Go(func() { p.filterUnanswered(unanswered) })
	p.background.Go(func() { p.closePopups(targets) })
	p.background.Go(p.watchMemory)
	_, err := cdp.Call(p.ctx, p.cdp, fetch.Enable, fetch.EnableParams{})
	return err
}

func startFault(program string, err error) *model.Fault {
	said := strings.Join(strings.Fields(err.Error()), " ")
	advice := "check that it is Chromium or Chrome and runs here, or name another in SUJIP_BROWSER"
	var cause error
	switch lower := strings.ToLower(said); {
	case strings.Contains(lower, "sandbox") || strings.Contains(lower, "namespace") || strings.Contains(lower, "zygote"):
		advice, cause = "its sandbox needs unprivileged user namespaces, or the chromium-sandbox package", errNoSandbox
	case isRoot() && (errors.Is(err, os.ErrPermission) || strings.Contains(lower, "permission denied")):
		advice = "root runs it as the user nobody, so install it where every user can run it, or run sujip as another user"
	}
	fault := model.Faultf(model.Browser, "%s did not start (%.500s): %s", program, said, advice)
	fault.Cause = cause
	return fault
}

// filterUnanswered sees the requests that no tab has answered: those of pop-ups, downloads and workers.
// Only a script's call for data goes on, through the proxy. So no page is fetched without robots.txt,
// and no service worker gets to answer for the site.
func (p *process) filterUnanswered(requests iter.Seq2[fetch.EventRequestPaused, error]) {
	for ev, err := range requests {
		if err != nil {
			return
		}
		switch ev.ResourceType {
		case network.ResourceTypeXHR, network.ResourceTypeFetch, network.ResourceTypeEventSource:
			_, _ = cdp.Call(p.ctx, p.cdp, fetch.ContinueRequest, fetch.ContinueRequestParams{RequestID: ev.RequestID}) // it may be gone
		default:
			refuse(p.ctx, p.cdp, ev.RequestID)
		}
	}
}

func (p *process) closePopups(targets iter.Seq2[target.EventTargetCreated, error]) {
	for ev, err := range targets {
		if err != nil {
			return
		}
		if info := ev.TargetInfo; info.Type == "page" && info.OpenerID != "" {
			_, _ = cdp.Call(p.ctx, p.cdp, target.CloseTarget, target.CloseTargetParams{TargetID: info.TargetID}) // it may be gone
		}
	}
}

// watchMemory kills the process of a page that has passed pageMemory. Its tab sees a crash.
func (p *process) watchMemory() {
	for {
		select {
		case <-time.After(memoryEvery):
		case <-p.ctx.Done():
			return
		}
		all, _ := cdp.Call(p.ctx, p.cdp, systeminfo.GetProcessInfo, cdp.Empty{}) // none if the browser is gone
		for _, info := range all.ProcessInfo {
			if info.Type != "renderer" || residentMemory(int(info.ID)) <= pageMemory {
				continue
			}
			if renderer, err := os.FindProcess(int(info.ID)); err == nil {
				_ = renderer.Kill() // it may be gone
				_ = renderer.Release()
			}
		}
	}
}
