package outage

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"time"

	"sujip/internal/config"
	"sujip/internal/service"
)

const heartbeatTimeout = 10 * time.Second

// Heartbeat fetches `alerts.heartbeat`, if the config has one.
func Heartbeat(ctx context.Context, cfg *config.Config) error {
	if cfg.Alerts.Heartbeat == "" {
		return nil
	}
	client, err := service.HTTP(&cfg.Network)
	if err != nil {
		return err
	}
	defer client.CloseIdleConnections()
	client.Timeout = heartbeatTimeout
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, cfg.Alerts.Heartbeat.Reveal(), nil)
	if err != nil {
		return errors.New("`alerts.heartbeat` is not a URL")
	}
	request.Header.Set("User-Agent", "sujip")
	reply, err := client.Do(request)
	if failure, ok := errors.AsType[*url.Error](err); ok {
		err = failure.Err // whoever has the URL can pass for sujip
	}
	if err != nil {
		return fmt.Errorf("reach `alerts.heartbeat`: %w", err)
	}
	defer reply.Body.Close()
	if reply.StatusCode/100 != 2 {
		return fmt.Errorf("`alerts.heartbeat` answered %s: check the URL, which must not redirect", reply.Status)
	}
	return nil
}
