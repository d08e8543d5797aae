package alert

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"sujip/internal/config"
	"sujip/internal/model"
	"sujip/internal/notify/mail"
	"sujip/internal/store"
	"sujip/internal/testkit"
)

// outbox is a database with an alert for each of some sources.
type outbox struct {
	t   *testing.T
	db  *store.Store
	cfg *config.Config
}

func newOutbox(t *testing.T, cfg *config.Config, sources ...string) outbox {
	db, err := store.Open(t.Context(), filepath.Join(t.TempDir(), "sujip.db"))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = db.Close() })
	for _, source := range sources {
		notice := &model.Notice{Broke: []string{""}, Run: model.Run{Source: source, Status: model.Failed,
			Problems: []model.Problem{{Message: strings.Repeat("long ", 1000)}}}}
		if err := db.Write(t.Context(), func(tx *store.Tx) error { return tx.Enqueue(t.Context(), Channels(cfg)[0], notice, time.Now()) }); err != nil {
			t.Fatal(err)
		}
	}
	cfg.Timezone = time.UTC
	return outbox{t, db, cfg}
}

// deliver acts as a new process, and returns its log.
func (o outbox) deliver(wantLeft int) string {
	o.t.Helper()
	var log strings.Builder
	New(func() *config.Config { return o.cfg }, o.db, slog.New(slog.NewTextHandler(&log, nil))).Deliver(o.t.Context())
	if left, err := o.db.Alerts(o.t.Context(), Channels(o.cfg)[0], 0); len(left) != wantLeft {
		o.t.Errorf("%d alerts are left, want %d: %v\n%s", len(left), wantLeft, err, &log)
	}
	return log.String()
}

func TestAWebhooksRefusalHoldsUpNoOtherAlert(t *testing.T) {
	for name, c := range map[string]struct {
		status   int
		refuses  func(body string) bool
		got, log string
		wantLeft int
	}{
		"too large":    {413, func(body string) bool { return len(body) > 2000 }, "a b c", "", 0},
		"never taken":  {413, func(body string) bool { return strings.Contains(body, "sujip: a ") }, "b c", "raise its limit", 0},
		"filtered":     {403, func(body string) bool { return !strings.Contains(body, "sujip: c ") }, "c", "refused for good", 0},
		"a wrong URL":  {404, func(string) bool { return true }, "", "check its URL", 3},
		"rate limited": {429, func(body string) bool { return strings.Contains(body, "sujip: b ") }, "a", "no setting is wrong", 2},
	} {
		t.Run(name, func(t *testing.T) {
			var got []string
			hook := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
				if body, _ := io.ReadAll(r.Body); c.refuses(string(body)) {
					w.WriteHeader(c.status)
				} else {
					got = append(got, gjson.GetBytes(body, "run.source").Str)
				}
			}))
			defer hook.Close()
			log := newOutbox(t, &config.Config{Alerts: config.Alerts{Webhook: config.Secret(hook.URL)}}, "a", "b", "c").deliver(c.wantLeft)
			if strings.Join(got, " ") != c.got || !strings.Contains(log, c.log) {
				t.Errorf("got %q, and the log %s", got, log)
			}
		})
	}
}

// fullMailbox passes SMTP on to a server, but for now turns down an address while full is set.
func fullMailbox(t *testing.T, server, address string, full *atomic.Bool) string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = listener.Close() })
	go func() {
		for client, err := listener.Accept(); err == nil; client, err = listener.Accept() {
			upstream, err := net.Dial("tcp", server)
			if err != nil {
				return
			}
			go func() { _, _ = io.Copy(client, upstream); _ = client.Close() }()
			for lines := bufio.NewScanner(client); lines.Scan(); {
				if full.Load() && strings.HasPrefix(lines.Text(), "RCPT TO:<"+address) {
					fmt.Fprint(client, "452 4.2.2 over quota\r\n")
				} else {
					fmt.Fprint(upstream, lines.Text()+"\r\n")
				}
			}
			_ = upstream.Close()
		}
	}()
	return listener.Addr().String()
}

func TestEachRecipientGetsEachAlertOnceWhateverTheOthersDo(t *testing.T) {
	server, full := testkit.NewMailpit(t, "--smtp-auth-allow-insecure", "--smtp-allowed-recipients", "^(ops|full)@"), new(atomic.Bool)
	full.Store(true)
	cfg := &config.Config{Alerts: config.Alerts{To: []string{"gone@example.org", "Full <full@example.org>", "ops@example.org"}},
		Mail: &config.Mail{URL: config.Secret("smtp://" + fullMailbox(t, server.Address, "full@", full)), From: "sujip@example.org"}}
	subjects := func(want string) {
		t.Helper()
		var got []string
		for _, m := range slices.Backward(server.Mails()) {
			got = append(got, strings.Fields(m.Subject)[1]+">"+m.To[len(m.To)-1].Address[:3])
		}
		if strings.Join(got, " ") != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
	o := newOutbox(t, cfg, "a", "b")
	if log := o.deliver(2); !strings.Contains(log, "refused for good") || !strings.Contains(log, "over quota") {
		t.Errorf("the log: %s", log)
	}
	o.deliver(2)
	subjects("a>ops b>ops")
	full.Store(false)
	o.deliver(0)
	subjects("a>ops b>ops a>ful b>ful")

	if err := Send(t.Context(), cfg, model.ByMail, "itself is down", "why"); err != nil {
		t.Error(err)
	}
	if err := mail.Send(t.Context(), cfg, mail.Message{To: cfg.Alerts.To, Subject: "the report", Text: "."}); !errors.Is(err, mail.ErrPartly) {
		t.Errorf("a report with one dead mailbox: %v", err)
	}
	cfg.Alerts.To = cfg.Alerts.To[:1]
	if err := Send(t.Context(), cfg, model.ByMail, "nobody hears", ""); err == nil {
		t.Error("a message that nobody got passed for sent")
	}
	subjects("a>ops b>ops a>ful b>ful itself>ops report>ops")
}

func TestAWarningAndALiftedDoubtAreWordedAsSuch(t *testing.T) {
	const list = "https://shop.example/list"
	run, cfg := model.Run{Source: "shop", Status: model.OK}, &config.Config{Timezone: time.UTC}
	for want, notice := range map[string]model.Notice{
		"sujip: shop has a warning: stale\n\nWarnings:\n- " + list + " (stale): no change\n": {
			Run: run, Warned: []model.Problem{{URL: list, Reason: model.Stale, Message: "no change"}}},
		"sujip: shop has recovered: its smaller list is now taken as normal\n\nRecovered:\n- " + list + " still lists fewer items": {
			Run: run, Recovered: []string{list}, Lifted: []string{list}},
	} {
		if got := new(Notifier).compose(t.Context(), cfg, &notice).String(); !strings.HasPrefix(got, want) {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
