package outage

import (
	"encoding/json"
	"fmt"
	"net/mail"
	"os"
	"slices"

	"go.yaml.in/yaml/v4"

	"sujip/internal/config"
	"sujip/internal/notify/alert"
)

// settings is the part of a config that an alert needs, as it is written. A refused config mostly has it whole.
type settings struct {
	Alerts struct {
		To      any    `yaml:"to" json:"to,omitempty"` // an address or a list, for the config's loader to judge
		Webhook string `yaml:"webhook" json:"webhook,omitempty"`
	} `yaml:"alerts" json:"alerts"`
	Mail struct {
		URL  string `yaml:"url" json:"url,omitempty"`
		From string `yaml:"from" json:"from,omitempty"`
	} `yaml:"mail" json:"mail,omitzero"`
	Network struct {
		CAFile string `yaml:"ca_file" json:"ca_file,omitempty"`
	} `yaml:"network" json:"network,omitzero"`
}

// settingsOf returns a file's settings as JSON, which is also a config. It is empty if the file is not YAML.
func settingsOf(configPath string) string {
	data, err := os.ReadFile(configPath)
	if err != nil {
		return ""
	}
	var s settings
	_ = yaml.Unmarshal(data, &s) // a key of the wrong type leaves the others read
	text, _ := json.Marshal(s)
	return string(text)
}

// usable returns the config of some settings, or nil if they reach nobody. Where the mail's settings
// or the CA file are the fault, the URLs may still do.
func usable(configPath, text string) *config.Config {
	var all, webhook settings
	if json.Unmarshal([]byte(text), &all) != nil {
		return nil
	}
	webhook.Alerts.Webhook = all.Alerts.Webhook
	urls := webhook
	urls.Alerts.To = all.Alerts.To
	if entries, ok := all.Alerts.To.([]any); ok {
		urls.Alerts.To = slices.DeleteFunc(slices.Clone(entries), func(entry any) bool {
			_, err := mail.ParseAddress(fmt.Sprint(entry))
			return err == nil
		})
	}
	for _, s := range []settings{all, urls, webhook} {
		data, _ := json.Marshal(s)
		if cfg, err := config.Parse(configPath, data); err == nil && len(alert.Channels(cfg)) > 0 {
			return cfg
		}
	}
	return nil
}
