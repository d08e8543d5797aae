package browser

import (
	"context"
	"sync"

	cdpbrowser "github.com/chromedp/cdproto/browser"
	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/storage"
	"github.com/chromedp/cdproto/target"

	"sujip/internal/fetch/gate"
)

// profile is one run's private part of the browser: its cookies, storage and scripts.
// It lasts for as long as it has a window. The cookies outlast it, in the session.
type profile struct {
	id         cdp.BrowserContextID
	session    *gate.Session
	windows    int // under process.mu
	scripts    scriptCache
	proxy      *proxy
	allowances allowances

	mu     sync.Mutex
	synced map[gate.CookieID]gate.Cookie // what both sides held after the last exchange
}

// acquireProfile returns the session's profile, for a new window. releaseProfile must follow.
func (p *process) acquireProfile(ctx context.Context, session *gate.Session) (*profile, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.profiles[session] == nil {
		pr, err := p.newProfile(ctx, session)
		if err != nil {
			return nil, err
		}
		p.profiles[session] = pr
	}
	p.profiles[session].windows++
	return p.profiles[session], nil
}

func (p *process) newProfile(ctx context.Context, session *gate.Session) (pr *profile, err error) {
	pr = &profile{session: session}
	if pr.proxy, err = newProxy(p.ctx, p.gate, &pr.allowances); err != nil {
		return nil, err
	}
	made, err := cdp.Call(ctx, p.cdp, target.CreateBrowserContext, target.CreateBrowserContextParams{ProxyServer: pr.proxy.url, ProxyBypassList: noBypass})
	if err == nil {
		pr.id = made.BrowserContextID
		err = send(ctx, p.cdp, cdpbrowser.SetDownloadBehavior, cdpbrowser.SetDownloadBehaviorParams{
			Behavior: cdpbrowser.SetDownloadBehaviorBehaviorDeny, BrowserContextID: pr.id,
		})
	}
	if err != nil {
		pr.proxy.close()
		return nil, err
	}
	return pr, nil
}

func (p *process) releaseProfile(pr *profile) {
	p.mu.Lock()
	pr.windows--
	last := pr.windows == 0
	if last {
		delete(p.profiles, pr.session)
	}
	p.mu.Unlock()
	if last {
		pr.proxy.close()
		// If this fails, the profile goes with the process.
		_, _ = cdp.Call(p.ctx, p.cdp, target.DisposeBrowserContext, target.DisposeBrowserContextParams{BrowserContextID: pr.id})
	}
}

// syncCookies tells the browser and the session what the other has changed, so that a login in
// the browser holds for plain details, and the other way round.
func (pr *profile) syncCookies(ctx context.Context, browser cdp.Session) error {
	pr.mu.Lock()
	defer pr.mu.Unlock()
	held, err := cdp.Call(ctx, browser, storage.GetCookies, storage.GetCookiesParams{BrowserContextID: pr.id})
	if err != nil {
		return err
	}
	browsers := map[gate.CookieID]gate.Cookie{}
	for _, c := range held.Cookies {
		if c.PartitionKey == nil {
			browsers[gate.CookieID{Domain: c.Domain, Path: c.Path, Name: c.Name}] = gate.Cookie{Value: c.Value, Secure: c.Secure, HTTPOnly: c.HTTPOnly}
		}
	}
	eachChange(pr.synced, browsers, pr.session.SetCookie)
	pr.synced = pr.session.Cookies()
	eachChange(browsers, pr.synced, func(id gate.CookieID, c *gate.Cookie) {
		// A cookie that the browser will not take is one that it would not have taken from the site.
		_, _ = cdp.Call(ctx, browser, storage.SetCookies, storage.SetCookiesParams{BrowserContextID: pr.id, Cookies: []*network.CookieParam{cookieParam(id, c)}})
	})
	return ctx.Err()
}

// eachChange calls change for each cookie that is new or different, and with nil for each that is gone.
func eachChange(before, after map[gate.CookieID]gate.Cookie, change func(gate.CookieID, *gate.Cookie)) {
	for id, c := range after {
		if old, found := before[id]; !found || old != c {
			change(id, &c)
		}
	}
	for id := range before {
		if _, found := after[id]; !found {
			change(id, nil)
		}
	}
}

func cookieParam(id gate.CookieID, c *gate.Cookie) *network.CookieParam {
	param := &network.CookieParam{Name: id.Name, Domain: id.Domain, Path: id.Path, Expires: 1} // long past, which removes it
	if c != nil {
		param.Value, param.Secure, param.HTTPOnly, param.Expires = c.Value, c.Secure, c.HTTPOnly, 0
	}
	return param
}
