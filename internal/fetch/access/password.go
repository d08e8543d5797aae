package access

import (
	"cmp"
	"context"
	"crypto/pbkdf2"
	"crypto/sha256"
	"errors"
	"maps"
	"net/url"
	"slices"
	"sync"
	"time"

	"sujip/internal/model"
)

const (
	// maxUnclear is how often a password may be sent with no clear answer. Sites commonly lock an account at five.
	maxUnclear = 3
	// claimLife is how long a process that dies while it logs in keeps others waiting, and claimPoll how often they ask.
	claimLife, claimPoll = 3 * time.Minute, 200 * time.Millisecond
	// memoryTimeout bounds a write that must be made even if the run is being stopped.
	memoryTimeout = 3 * time.Second
	// What is stored of a password is slow to make, and so short that countless others give the same.
	hashRounds, hashBytes = 100_000, 4
)

// Memory keeps the tries of passwords, for all processes of a config.
type Memory interface {
	LoginTries(ctx context.Context, id string) (model.LoginTries, error)
	// SwapLoginTries stores next if old is what is stored, and reports whether it was.
	SwapLoginTries(ctx context.Context, id string, old, next model.LoginTries) (bool, error)
}

// password keeps one account from being locked. Each try is written down before it is made, so that neither a
// crash nor a second process leads to one that is not counted. Sources that log in alike share their tries.
type password struct {
	options   Options
	id        string
	gotCookie bool // its last try changed the session's cookies

	mu      sync.Mutex
	written model.LoginTries // by this session, last
}

func newPassword(o Options) (*password, error) {
	if o.Memory == nil {
		return nil, errors.New("there is no database in which to note a refused password")
	}
	login := o.Source.Login
	page, err := url.Parse(cmp.Or(login.OAuth2, login.URL))
	if err != nil {
		return nil, errors.New("the URL of `login` cannot be read") // the error would quote its password
	}
	typed := []string{login.ClientID, login.ClientSecret.Reveal()}
	for _, name := range slices.Sorted(maps.Keys(login.Form)) {
		typed = append(typed, name, login.Form[name].Reveal())
	}
	for _, step := range login.Steps {
		if step.Fill != "" {
			typed = append(typed, step.Fill, step.Text.Reveal())
		}
	}
	hash, err := pbkdf2.Key(sha256.New, model.Key(typed...), []byte(model.Key("login", page.Host)), hashRounds, hashBytes)
	return &password{options: o, id: model.Key(page.Host, string(hash))}, err
}

// held returns why the password may not be sent, or nil.
func (p *password) held(tries model.LoginTries) error {
	at := time.UnixMilli(tries.At)
	switch day := at.In(p.options.Source.Timezone).Format(time.DateOnly); {
	case at.Before(p.options.AcceptBefore):
		return nil
	case tries.Refused:
		return p.fault("the site refused this login on " + day)
	case tries.Count >= maxUnclear:
		return p.fault("this login has had no clear answer three times running, the last on " + day)
	default:
		return nil
	}
}

func (p *password) fault(what string) error {
	return &model.Fault{Reason: model.LoginFailed, Temporary: true, Message: what + ". So that the account is not locked, it is not sent again until `login` changes: " +
		"correct it, or if it is right, run `sujip run --accept " + p.options.Source.Name + "`"}
}

// claim waits until nobody else is trying the password, and counts a try. Refuse, release or forget must follow.
func (p *password) claim(ctx context.Context) error {
	for {
		tries, err := p.options.Memory.LoginTries(ctx, p.id)
		// A claim that ends far later than any could was made by a wrong clock.
		if left := time.Until(time.UnixMilli(tries.Until)); err == nil && (left <= 0 || left > 2*claimLife) {
			if err := p.held(tries); err != nil {
				return err
			}
			next := model.LoginTries{Count: tries.Count + 1, Refused: tries.Refused, At: time.Now().UnixMilli(), Until: time.Now().Add(claimLife).UnixMilli()}
			var swapped bool
			// A write that is given up halfway might still be made, and would then be a claim with no owner.
			if swapped, err = p.swap(ctx, tries, next); swapped {
				p.mu.Lock()
				defer p.mu.Unlock()
				p.written = next
				return nil
			}
		}
		if err != nil {
			return model.Faultf(model.Database, "the password was not sent, because a refusal could not be noted: %v", err)
		}
		select {
		case <-time.After(claimPoll):
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

func (p *password) swap(ctx context.Context, old, next model.LoginTries) (bool, error) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), memoryTimeout)
	defer cancel()
	return p.options.Memory.SwapLoginTries(ctx, p.id, old, next)
}

// settle changes what this session wrote. If that fails, the try stays counted, which errs on the safe side.
func (p *password) settle(ctx context.Context, change func(*model.LoginTries)) {
	p.mu.Lock()
	defer p.mu.Unlock()
	old := p.written
	if old == (model.LoginTries{}) {
		return
	}
	p.written.Until = 0
	if change(&p.written); p.written.Count == 0 && !p.written.Refused {
		p.written = model.LoginTries{}
	}
	if swapped, err := p.swap(ctx, old, p.written); !swapped && err == nil {
		// Another process has taken over a claim that ran out. What this one has learnt still holds.
		if now, err := p.options.Memory.LoginTries(ctx, p.id); err == nil && (p.written.Refused || p.written.Count == 0) {
			_, _ = p.swap(ctx, now, p.written)
		}
	}
}

// refuse notes that the site has refused the password, and returns the fault.
func (p *password) refuse(ctx context.Context, how string) error {
	p.settle(ctx, func(tries *model.LoginTries) { tries.Refused = true })
	return p.fault("the site refused the login (" + how + ")")
}

// release ends a claim that gave no clear answer. A try that the site has not judged is not counted.
func (p *password) release(ctx context.Context, counts bool) {
	p.settle(ctx, func(tries *model.LoginTries) {
		if !counts {
			tries.Count--
		}
	})
}

// forget notes that the password works.
func (p *password) forget(ctx context.Context) {
	p.settle(ctx, func(tries *model.LoginTries) { *tries = model.LoginTries{} })
}

// confirm is forget for a page that came later. It says nothing of a try that is under way or was refused meanwhile.
func (p *password) confirm(ctx context.Context) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if old := p.written; old.Count > 0 && old.Until == 0 && !old.Refused {
		p.written = model.LoginTries{}
		_, _ = p.swap(ctx, old, p.written) // if this fails, the try stays counted
	}
}
