package config

import (
	"fmt"
	"strings"
	"testing"
)

func parseWatching(keys string) (*Config, error) {
	return Parse("sujip.yaml", []byte("contact: a@example.org\nsources: [{name: shop, url: http://shop.test/, items: li, "+
		"fields: {url: a@href, price: {select: b, type: int}}, "+keys+"}]"))
}

func TestAWatchIsCheckedWithTheConfig(t *testing.T) {
	const to = `, to: "https://hook.test/a"}]`
	for keys, want := range map[string]string{
		`watch: [{when: prize < 5` + to:                                         "there is no field `prize`",
		`watch: [{when: "price < 50,000"` + to:                                  "no separator",
		`watch: [{when: new}]`:                                                  "tells nobody",
		`watch: [{when: new, to: []}]`:                                          "tells nobody",
		`watch: [{when: new, to: a@example.org}]`:                               "sending mail needs",
		`watch: [{when: new, to: "http://a.test/"}, {when: new` + to:            "another watch",
		`watch: [{when: removed` + to:                                           "never holds",
		`mode: new, watch: [{when: changed price` + to:                          "no field changes",
		`keep: {price: "<50000"}`:                                               "use `watch",
		`keep: {price: "price >= 5"}`:                                           "use `watch",
		`watch: [{when: new, to: "slack://hush-hush"}]`:                         "webhook's https:// URL",
		`watch: [{when: new, to: "telegram://1:hush-hush@telegram"}]`:           "chats=CHAT",
		`watch: [{when: new, to: "ntfy://ntfy.test"}]`:                          "ntfy://HOST/TOPIC",
		`watch: [{when: new, to: "ntfy://ntfy.test/hush-hush?markdown=yes"}]`:   "does not know",
		`watch: [{when: new, to: "ntfy://me:hush/hush@ntfy.test/hush-hush-1"}]`: "not a valid URL",
	} {
		c, err := parseWatching(keys)
		got := fmt.Sprint(err)
		if err == nil {
			got = strings.Join(c.Warnings, "\n")
		}
		if !strings.Contains(got, want) || strings.Contains(got, "hush") {
			t.Errorf("%s: got %q, want %q", keys, got, want)
		}
	}
}

func TestAWatchChangesNoDefinitionAndItsURLsAreSecrets(t *testing.T) {
	const address = "telegram://12345:AAHhush9hush9hush@telegram?chats=7,8"
	plain, err := parseWatching(`keep: {url: "id=1"}`)
	if err != nil {
		t.Fatal(err)
	}
	watching, err := parseWatching(`keep: {url: "id=1"}, watch: [{when: new, to: "` + address + `"}]`)
	if err != nil {
		t.Fatal(err)
	}
	source := watching.Sources[0]
	if len(watching.Warnings) > 0 || source.Definition != plain.Sources[0].Definition || len(source.Watch[0].Services) != 2 || len(watching.LiteralSecrets) != 1 {
		t.Errorf("got %+v, %v, %v", source.Watch, watching.Warnings, watching.LiteralSecrets)
	}
	if shown := watching.Hide(address+" "+source.Watch[0].Services[0].Endpoint.Reveal()) + fmt.Sprintf("%+v", source.Watch); strings.Contains(shown, "hush") {
		t.Errorf("a secret shows in %s", shown)
	}
}
