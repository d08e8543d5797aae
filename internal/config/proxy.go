package config

import (
	"net/url"
	"strings"
)

// ProxyURL returns `network.proxy`, or nil.
func (n *Network) ProxyURL() *url.URL {
	address, err := url.Parse(strings.TrimSpace(n.Proxy.Reveal()))
	if err != nil || address.Host == "" { // the loader has refused all but an empty one
		return nil
	}
	return address
}

// checkProxy takes an empty proxy for none, so that `${PROXY:-}` serves machines with and without one.
func (l *loader) checkProxy(n *node) {
	network := &l.config.Network
	if strings.TrimSpace(network.Proxy.Reveal()) == "" {
		if network.ProxyResolves && n.get("proxy") == nil {
			l.fail(n.at("proxy_resolves"), "needs `proxy`")
		}
		network.Proxy, network.ProxyResolves = "", false
		return
	}
	proxy := n.get("proxy")
	if l.checkURL(proxy, "http", "https", "socks5"); proxy.broken {
		return
	}
	if address := network.ProxyURL(); address == nil || cutsPassword(address) || strings.Trim(address.Path, "/")+address.RawQuery != "" {
		l.fail(proxy, "must be a proxy's host and port with no path, such as http://proxy.example:3128; in a password, write characters such as @ # / ? %% in their %%XX form")
	}
}
