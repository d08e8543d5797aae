package config

import (
	"strings"
	"testing"
)

func parseWithLogin(t *testing.T, network, keys string) (*Config, error) {
	t.Helper()
	return Parse("sujip.yaml", []byte("network: {"+network+"}\nsources: [{name: a, url: 'https://a.example/', fields: {url: a@href}, "+keys+"}]"))
}

func TestAWrongLoginOrProxyIsRefused(t *testing.T) {
	const page = "url: 'https://a.example/in', "
	for _, c := range []struct{ network, keys, want string }{
		{"", "login: {form: {id: me}}", "needs `url`"},
		{"", "login: {" + page + "}", "needs `form`"},
		{"", "login: {" + page + "form: {id: me, pw: ''}}", "the password is empty"},
		{"", "login: {" + page + "form: {pw: x}, steps: [{click: b}]}", "cannot go with `form`"},
		{"", "login: {" + page + "steps: [{fill: i, text: x}]}", "needs a `click`"},
		{"", "login: {oauth2: 'https://a.example/t', client_id: a}", "needs `client_id` and `client_secret`"},
		{"", "login: {oauth2: 'https://a.example/t', client_id: a, client_secret: b}, headers: {authorization: x}", "cannot go with `login.oauth2`"},
		{"", "before: ['https://a.example/{page}']", "cannot hold {page}"},
		{"", "before: /home", "must be a URL"},
		{"proxy_resolves: true", "", "needs `proxy`"},
		{"proxy: 'proxy.example:3128'", "", "socks5://"},
		{"proxy: 'http://me:1/hush@proxy.example'", "", "%XX"},
	} {
		if _, err := parseWithLogin(t, c.network, c.keys); err == nil || !strings.Contains(err.Error(), c.want) || strings.Contains(err.Error(), "hush") {
			t.Errorf("%s%s: got %v, want %s", c.network, c.keys, err, c.want)
		}
	}
}

func TestAPasswordIsHiddenAndChangesNoHash(t *testing.T) {
	definitions := map[string]bool{}
	for _, password := range []string{"first-pw-1", "second pw&2"} {
		c, err := parseWithLogin(t, "proxy: 'http://me:proxy-pw-3@proxy.example'", "login: {url: 'https://a.example/in', form: {u: member, p: '"+password+"'}}")
		if err != nil {
			t.Fatal(err)
		}
		definitions[c.Sources[0].Definition] = true
		if got := c.Hide("member " + password + " proxy-pw-3"); got != "member [hidden] [hidden]" {
			t.Errorf("shown as %s", got)
		}
		if got := c.Mask(password); got != hidden {
			t.Errorf("stored as %s", got)
		}
		if len(c.LiteralSecrets) != 2 {
			t.Errorf("literal secrets: %v", c.LiteralSecrets)
		}
	}
	if len(definitions) != 1 {
		t.Error("a new password changes the definition")
	}
}
