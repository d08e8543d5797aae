package config

import (
	"slices"
	"sync"
)

// maskedTokens is how many of a source's latest tokens are masked. Older ones have long been replaced.
const maskedTokens = 32

// issuedTokens are the secrets that sites hand out while sujip runs.
type issuedTokens struct {
	mu       sync.RWMutex
	bySource map[string][]secretValue
}

// MaskToken makes Hide and Mask take out a token that a site has issued to a source. It is safe for concurrent use.
func (c *Config) MaskToken(source, token string) {
	if len(token) < shortestMasked {
		return
	}
	t := c.masks.issued
	t.mu.Lock()
	defer t.mu.Unlock()
	values := secretValues(token)
	kept := slices.DeleteFunc(t.bySource[source], func(old secretValue) bool {
		return slices.ContainsFunc(values, func(v secretValue) bool { return v.text == old.text })
	})
	kept = append(kept, values...)
	t.bySource[source] = kept[max(0, len(kept)-maskedTokens):]
}

// mask leaves the text as it is on nil, which stands for a config that has no `oauth2`.
func (t *issuedTokens) mask(text string) string {
	if t == nil {
		return text
	}
	t.mu.RLock()
	defer t.mu.RUnlock()
	for _, values := range t.bySource {
		text = maskValues(values, text)
	}
	return text
}
