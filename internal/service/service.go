// Package service makes the clients for the operator's own servers: mail, webhooks, the model, S3 and Redis.
// Their addresses come only from the config, so they do not pass the gate and may be private.
// All of them trust `network.ca_file`, and none can be told to skip the check of a certificate.
package service

import (
	"crypto/tls"
	"net"
	"net/http"
	"time"

	"sujip/internal/config"
)

// tlsConfig returns the TLS settings for a server. Without a name, the HTTP transport fills in each request's.
func tlsConfig(network *config.Network, serverName string) (*tls.Config, error) {
	roots, err := network.TrustedRoots()
	return &tls.Config{ServerName: serverName, RootCAs: roots}, err
}

// HTTP returns a client for a URL in the config. It has no time limit of its own past the connection's.
// It follows no redirect, which would carry a key or a body to a server that the config does not name,
// or turn a POST into a GET whose 200 would pass for delivery.
func HTTP(network *config.Network) (*http.Client, error) {
	secure, err := tlsConfig(network, "")
	if err != nil {
		return nil, err
	}
	return &http.Client{
		Transport: &http.Transport{
			Proxy: http.ProxyFromEnvironment, DialContext: (&net.Dialer{Timeout: network.ConnectTimeout}).DialContext,
			TLSClientConfig: secure, TLSHandshakeTimeout: 10 * time.Second, IdleConnTimeout: 30 * time.Second, MaxIdleConnsPerHost: 8,
		},
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}, nil
}
