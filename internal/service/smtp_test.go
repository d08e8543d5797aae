package service

import (
	"testing"

	gomail "github.com/wneessen/go-mail"

	"sujip/internal/config"
)

func TestTLSIsRequiredOffLoopback(t *testing.T) {
	for address, want := range map[config.Secret]mailServer{
		"smtp://mail.example":               {host: "mail.example", port: 587, policy: gomail.TLSMandatory},
		"smtp://10.0.0.5:25":                {host: "10.0.0.5", port: 25, policy: gomail.TLSMandatory},
		"smtp://localhost.mail.example:587": {host: "localhost.mail.example", port: 587, policy: gomail.TLSMandatory},
		"smtps://mail.example":              {host: "mail.example", port: 465, policy: gomail.TLSMandatory, implicit: true},
		"smtp://localhost:1025":             {host: "localhost", port: 1025, policy: gomail.NoTLS},
		"smtp://[::1]:25":                   {host: "::1", port: 25, policy: gomail.NoTLS},
	} {
		if got, err := parseMailServer(&config.Config{Mail: &config.Mail{URL: address}}); err != nil || got != want {
			t.Errorf("%s: got %+v, %v", address.Reveal(), got, err)
		}
	}
}
