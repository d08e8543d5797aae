package e2e

import (
	"strings"
	"testing"

	"sujip/internal/model"
	"sujip/internal/testkit"
)

func (p *project) behindProxy(network, url, keys string) {
	p.t.Helper()
	p.write("sujip.yaml", strings.Replace(configHead, "delay:", network+", delay:", 1)+`sources: [{name: a, url: "`+url+`", `+testkit.ShopFields+", "+keys+"}]")
}

func TestARealProxyKeepsTheAddressRule(t *testing.T) {
	t.Parallel()
	p, proxy, site := newProject(t), testkit.NewTinyproxy(t, ""), testkit.NewSite(t).Page("/", testkit.Shop(1, 2))
	host, setting := strings.TrimPrefix(site.URL, "http://"), `proxy: "http://me:proxy-pw-1@`+proxy.Address+`"`
	site.Handle("/away", redirectTo(strings.Replace(site.URL, "127.0.0.1", "127.0.0.2", 1)))
	for network, asked := range map[string]string{setting: "CONNECT " + host, setting + ", proxy_resolves: true": "GET " + site.URL + "/"} {
		p.behindProxy(network, site.URL, "")
		same(t, "items", p.run(model.OK).Items, 2)
		contains(t, proxy.Log(), asked)
		p.behindProxy(network, site.URL+"/away", "")
		same(t, "reason", p.run(model.Failed).Reason, model.AddressDenied)

		p.behindProxy(strings.Replace(network, "pw-1", "pw-2", 1), site.URL, "")
		said := p.sujip(1, "run", "--json", "--log-level", "debug")
		contains(t, said.out, "user and password in `network.proxy`")
		same(t, "the password is shown", strings.Contains(said.out+said.err, "proxy-pw"), false)
	}
	same(t, "the forbidden address was asked for", strings.Contains(proxy.Log(), "127.0.0.2"), false)
}

func TestAProxyThatAllowsNoTunnelIsExplained(t *testing.T) {
	t.Parallel()
	p, proxy, site := newProject(t), testkit.NewTinyproxy(t, "ConnectPort 443"), testkit.NewSite(t).Page("/", testkit.Shop(1, 2))
	setting := `proxy: "http://me:proxy-pw-1@` + proxy.Address + `"`
	p.behindProxy(setting, site.URL, "")
	contains(t, p.run(model.Failed).Problems[0].Message, "proxy_resolves: true")
	p.behindProxy(setting+", proxy_resolves: true", site.URL, "")
	p.run(model.OK)
}

func TestTheBrowserUsesTheProxy(t *testing.T) {
	t.Parallel()
	testkit.Program(t, "chromium")
	p, proxy, site, other := newProject(t), testkit.NewTinyproxy(t, ""), testkit.NewSite(t), testkit.NewSite(t)
	socket := strings.TrimPrefix(other.URL, "http://")
	site.Page("/", `<body><script>new WebSocket("ws://`+socket+`/").onclose = () => document.body.innerHTML = '`+testkit.Shop(1, 2)+`'</script>`)
	p.behindProxy(`proxy: "http://me:proxy-pw-1@`+proxy.Address+`"`, site.URL, "browser: {wait: ul.goods}")
	same(t, "items", p.run(model.OK).Items, 2)
	contains(t, proxy.Log(), "CONNECT "+strings.TrimPrefix(site.URL, "http://"), "CONNECT "+socket)
}
