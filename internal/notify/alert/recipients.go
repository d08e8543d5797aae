package alert

import (
	"slices"

	"sujip/internal/config"
	"sujip/internal/model"
)

// recipients is who a message is for.
type recipients struct {
	addresses []string
	services  []config.Service
}

// names returns what the outbox and the log call them.
func (r recipients) names() []string {
	names := slices.Clone(r.addresses)
	for _, s := range r.services {
		names = append(names, s.Name)
	}
	slices.Sort(names)
	return slices.Compact(names)
}

func (r recipients) and(others recipients) recipients {
	return recipients{slices.Concat(r.addresses, others.addresses), slices.Concat(r.services, others.services)}
}

// only returns those that have one of the names.
func (r recipients) only(names []string) recipients {
	return recipients{
		slices.DeleteFunc(slices.Clone(r.addresses), func(address string) bool { return !slices.Contains(names, address) }),
		slices.DeleteFunc(slices.Clone(r.services), func(s config.Service) bool { return !slices.Contains(names, s.Name) }),
	}
}

// onChannel returns everybody who gets some of a channel's messages.
func onChannel(cfg *config.Config, channel model.Channel) (r recipients) {
	switch channel {
	case model.ByMail:
		r.addresses = cfg.Alerts.To
	case model.ByService:
		r.services = cfg.Alerts.Services
	case model.ByWebhook:
		if cfg.Alerts.Webhook != "" {
			r.services = []config.Service{{Kind: config.Webhook, Name: "webhook", Setting: "alerts.webhook", Endpoint: cfg.Alerts.Webhook}}
		}
	case model.ByWatch:
		for _, source := range cfg.Sources {
			for _, watch := range source.Watch {
				r = r.and(ofWatch(cfg, watch))
			}
		}
	}
	return r
}

func ofWatch(cfg *config.Config, watch config.Watch) recipients {
	r := recipients{watch.To, watch.Services}
	if len(watch.To)+len(watch.Services) == 0 {
		for _, channel := range Channels(cfg) {
			r = r.and(onChannel(cfg, channel))
		}
	}
	return r
}

// ofNotice goes by today's config, so that a message which waits reaches a URL that has been mended.
// That of a watch which has left the config is for nobody.
func ofNotice(cfg *config.Config, channel model.Channel, notice *model.Notice) recipients {
	if channel != model.ByWatch {
		return onChannel(cfg, channel)
	}
	if source := cfg.Source(notice.Run.Source); source != nil && len(notice.Watched) > 0 {
		for _, watch := range source.Watch {
			if watch.When == notice.Watched[0].When {
				return ofWatch(cfg, watch)
			}
		}
	}
	return recipients{}
}

// Channels returns the ways in which a config wants to be told of alerts.
func Channels(cfg *config.Config) []model.Channel { return cfg.Alerts.Channels() }
