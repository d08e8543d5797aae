package mail

import (
	"bufio"
	"cmp"
	"fmt"
	"net"
	"strings"
	"testing"

	"sujip/internal/config"
)

// refusingServer speaks SMTP to one client, and gives some commands the replies that it is told to.
func refusingServer(t *testing.T, replies map[string]string) string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = listener.Close() })
	go func() {
		client, err := listener.Accept()
		if err != nil {
			return
		}
		defer client.Close()
		fmt.Fprint(client, "220 ready\r\n")
		for lines := bufio.NewScanner(client); lines.Scan(); {
			command, _, _ := strings.Cut(lines.Text(), " ")
			fmt.Fprint(client, cmp.Or(replies[command], "250 fine")+"\r\n")
		}
	}()
	return listener.Addr().String()
}

func TestAFailedMailNamesTheSettingAtFault(t *testing.T) {
	for _, c := range []struct {
		start   string
		replies map[string]string
		want    string
	}{
		{"smtp://me:hush@", map[string]string{"EHLO": "250-hello\r\n250 AUTH PLAIN", "AUTH": "535 no"}, "check the user and password"},
		{"smtp://me:hush@", nil, "takes no login"},
		{"smtps://", nil, "write smtp://"},
		{"smtp://", map[string]string{"MAIL": "530 authentication required"}, "wants a login"},
		{"smtp://", map[string]string{"MAIL": "550 not yours"}, "check `mail.from`"},
		{"smtp://", map[string]string{"MAIL": "451 busy"}, "no setting is wrong"},
		{"smtp://", map[string]string{"RCPT": "554 Relay access denied"}, "wants a login"},
		{"smtp://", map[string]string{"RCPT": "550 no such user"}, "check it in `to`"},
	} {
		cfg := &config.Config{Mail: &config.Mail{URL: config.Secret(c.start + refusingServer(t, c.replies)), From: "sujip@example.org"}}
		err := Send(t.Context(), cfg, Message{To: []string{"ops@example.org"}, Text: "."})
		if err == nil || !strings.Contains(err.Error(), c.want) || strings.Contains(err.Error(), "must offer TLS") {
			t.Errorf("%s %v: got %v, want %q", c.start, c.replies, err, c.want)
		}
	}
	if got := connectAdvice(fmt.Errorf("send: %w", &net.OpError{Op: "dial", Err: net.ErrClosed})); !strings.Contains(got, "host and port") {
		t.Errorf("a server that is down: %s", got)
	}
}
