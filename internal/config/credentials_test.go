package config

import (
	"encoding/base64"
	"html"
	"math/rand/v2"
	"net/url"
	"strings"
	"testing"
)

func sourceWith(t *testing.T, keys string) (*Config, *Source) {
	t.Helper()
	if !strings.HasPrefix(keys, "url:") {
		keys = "url: 'https://a.example/', " + keys
	}
	if !strings.Contains(keys, "fields:") {
		keys += ", fields: {title: h1}"
	}
	c := mustParse(t, "contact: a@example.org\nsources: [{name: s, "+keys+"}]")
	return c, c.Sources[0]
}

func TestWhatIsMaskedInStoredValues(t *testing.T) {
	t.Setenv("PW", "p/w+93d1f07c")
	t.Setenv("API_KEY", "super-secret-key")
	t.Setenv("K", "5be0c41a93d1f07c77")
	t.Setenv("QUERY", "iPhone 15 Pro Max 256GB")
	t.Setenv("SKU", "B08N5WRWNW12")
	t.Setenv("SITE", "https://shop1234567890.example")
	t.Setenv("COIN", "ethereum")
	basic := base64.StdEncoding.EncodeToString([]byte("me:open-sesame7"))
	for _, c := range []struct{ keys, text, want string }{
		{"headers: {X-Password: '${PW}'}", "p/w+93d1f07c p%2Fw%2B93d1f07c p%2fw+93d1f07c p%252Fw%252B93d1f07c p\\/w 93d1f07c", "* * * * *"},
		{"headers: {Authorization: 'Bearer tok-93d1f07c'}", "Bearer tok-93d1f07c", "Bearer *"},
		{"headers: {Authorization: 'Basic " + basic + "'}", basic + " open-sesame7", "* *"},
		{"headers: {Cookie: 'region=seoul-gangnam; day=2025-09-03; sid=93d1f07c'}", "seoul-gangnam 2025-09-03 93d1f07c", "seoul-gangnam 2025-09-03 *"},
		{"url: 'https://me:open-sesame7@a.example/'", "Basic " + basic, "Basic *"},
		{"url: 'https://a.example/?serviceKey=ab%2Bcd93d1%3D%3D'", "/?serviceKey=ab%2Bcd93d1%3D%3D#a ab+cd93d1==", "/?serviceKey=*#a *"},
		{"url: 'https://a.example/${K}/list?x=${API_KEY}'", "5be0c41a93d1f07c77, super-secret-key", "*, *"},
		{"json: {auth: {password: '비밀번호는&<길다>7'}}", url.QueryEscape("비밀번호는&<길다>7") + " " + html.EscapeString("비밀번호는&<길다>7"), "* *"},
		{"browser: {steps: [{fill: '#password', text: 'hunter-2-hunter'}]}", "hunter-2-hunter", "*"},

		{"url: 'https://a.example/?token=bitcoin'", "bitcoin rises", ""},
		{"url: 'https://a.example/?token=bitcoin-cash'", "/coins/bitcoin-cash", ""},
		{"url: 'https://a.example/?token=cryptocurrency'", "cryptocurrency", ""},
		{"url: 'https://a.example/?token=${COIN}'", "ethereum", ""},
		{"url: '${SITE}/${SKU}?q=${QUERY}'", "https://shop1234567890.example/B08N5WRWNW12 iPhone 15 Pro Max 256GB", ""},
		{"form: {password: a1b2c3d}", "a1b2c3d", ""},
	} {
		cfg, _ := sourceWith(t, c.keys)
		if c.want == "" {
			c.want = c.text
		}
		equal(t, c.keys, cfg.Mask(c.text), strings.ReplaceAll(c.want, "*", hidden))
	}
}

func TestAnySecretIsMaskedHoweverItIsEncoded(t *testing.T) {
	random, signs := rand.New(rand.NewPCG(1, 2)), []rune(`abcXYZ019 +/=&%"\.*[]()?$^|한é`)
	for range 200 {
		secret := []rune("k7")
		for range 6 + random.IntN(12) {
			secret = append(secret, signs[random.IntN(len(signs))])
		}
		text := string(secret) + "Q"
		t.Setenv("PW", text)
		c, _ := sourceWith(t, "form: {password: '${PW}'}")
		for _, spelling := range []string{text, url.QueryEscape(text), url.PathEscape(text), url.QueryEscape(url.PathEscape(text)), html.EscapeString(text)} {
			equal(t, spelling, c.Mask("<"+spelling+">"), "<"+hidden+">")
		}
	}
}

func TestWhichRequestsCarryCredentials(t *testing.T) {
	t.Setenv("ID", "Zx81kQ")
	for keys, want := range map[string]bool{
		"headers: {Accept-Language: 'ko-KR,ko;q=0.9', Referer: 'https://a.example/list/2025', X-Api-Version: '2022-11-28', X-Client: web}": false,
		"form: {q: shoes, pageToken: '{page}'}, pages: {cursor: a}":                                                                        false,
		"url: 'https://a.example/?token=bitcoin&key=1234'":                                                                                 false,
		"browser: {steps: [{fill: '#q', text: shoes}]}":                                                                                    false,

		"headers: {X-Api-Key: k}":                       true,
		"headers: {X-RapidAPI-Key: abc}":                true,
		"headers: {X-Naver-Client-Id: '${ID}'}":         true,
		"headers: {X-App: 93d1f07c}":                    true,
		"headers: {Cookie: a=b}":                        true,
		"form: {user: me, password: hunter}":            true,
		"url: 'https://me:pw@a.example/'":               true,
		"url: 'https://a.example/?api_key=93d1f07c'":    true,
		"browser: {steps: [{fill: '#pw', text: open}]}": true,
	} {
		c, s := sourceWith(t, keys)
		equal(t, keys, c.HasCredentials(s, s.URLs[0].URL), want)
	}
}

func TestTheHostsThatASourceNames(t *testing.T) {
	c, s := sourceWith(t, `url: ['https://a.example/', 'http://me:pw@B.example:81/?x={today}'], headers_to: [API.Example., 한글.example], items: li,
		fields: {id: b, url: [{template: 'https://c.example/{id}'}, {template: 'https://d.example{id}'}, {template: 'https://{id}.e.example/'}],
			image: {template: 'https://cdn.example/{id}'}},
		detail: {fields: {body: p}, browser: {steps: [{goto: 'https://f.example'}]}}`)
	equal(t, "hosts", c.Credentials(s).Hosts, []string{"api.example", "xn--bj0bj06e.example", "a.example", "b.example", "c.example", "f.example"})

	wantOneProblem(t, "sources: [{name: s, url: 'https://a.example/', fields: {t: h1}, headers_to: ['https://b.example']}]", "is not a host name")
	wantOneProblem(t, "network: {memory: 1MB}", "is less than `max_body`")
	c, _ = sourceWith(t, "headers: {Authorization: x}, headers_to: b.example")
	equal(t, "a warning", strings.Contains(strings.Join(c.Warnings, ""), "changes nothing"), true)
}

func TestWhatIsHiddenInMessages(t *testing.T) {
	c := mustParse(t, `{alerts: {heartbeat: "https://hc.example/ping/5be0c41a-93d1-f07c"}, server: {token: opensesame},
		sources: [{name: s, url: ["https://a.example/?token=bitcoin", "https://me:p%2Fw93d1f0@a.example/"], fields: {t: h1}}]}`)
	for text, want := range map[string]string{
		"GET /ping/5be0c41a-93d1-f07c":           "GET /ping/*",
		"opensesame":                             "*",
		"bitcoin rises, at /?token=bitcoin":      "bitcoin rises, at /?token=*",
		"p%2fw93d1f0, or Basic bWU6cC93OTNkMWYw": "*, or Basic *",
	} {
		equal(t, text, c.Hide(text), strings.ReplaceAll(want, "*", hidden))
	}
}

func TestLiteralSecretsAreFound(t *testing.T) {
	t.Setenv("V", "5be0c41a93d1f07c")
	source := func(keys string) string {
		return "sources: [{name: s, url: 'https://a.example/?token=bitcoin', fields: {password: td}, " + keys + "}]"
	}
	for text, want := range map[string]int{
		"database: postgres://app:app@db/app":                                                              1,
		"database: postgres://${V}:pw@db/app":                                                              1,
		"database: postgres://app:${V:-pw}@db/app":                                                         1,
		"database: sqlserver://db?password=hunter":                                                         1,
		"{server: {token: word}, redis: 'redis://:pw@redis'}":                                              2,
		"alerts: {webhook: 'https://chat.example/hook'}":                                                   1,
		"defaults: {headers: {Authorization: Bearer abc}}":                                                 1,
		source("form: {pw: x}, headers: {Cookie: sid=93d1f07c}"):                                           2,
		"database: postgres://app:${V}@db/app?sslmode=verify-full":                                         0,
		"{database: 'postgres://app@db/app', server: {token: '${NONE:-}'}}":                                0,
		"alerts: {heartbeat: 'https://hc.example/${V}'}":                                                   0,
		source("form: {pw: '${V}'}, headers: {Authorization: 'Bearer ${V}', Cookie: 'lang=ko; sid=${V}'}"): 0,
	} {
		equal(t, text, len(mustParse(t, text).LiteralSecrets), want)
	}
}
