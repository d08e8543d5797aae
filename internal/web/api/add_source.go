package api

import (
	"encoding/json"
	"errors"
	"net/http"

	"sujip/internal/app"
	"sujip/internal/web"
)

type addedSource struct {
	Name  string   `json:"name"`
	Table string   `json:"table"`
	YAML  string   `json:"yaml" jsonschema:"What was written."`
	Items int      `json:"items" jsonschema:"How many its first page gave."`
	Notes []string `json:"notes" jsonschema:"What could not be worked out."`
}

func (s *server) addSource(w http.ResponseWriter, r *http.Request) error {
	if !s.daemon.Config().Server.Edit {
		return whyNotAdded(app.ErrEditOff)
	}
	description, err := readJSON[json.RawMessage](r)
	if err != nil {
		return err
	} else if description[0] != '{' {
		return invalid("the request's body must be a JSON object")
	}
	added, err := s.daemon.AddSource(r.Context(), description)
	if err != nil {
		return whyNotAdded(err)
	}
	return web.JSON(w, http.StatusCreated, addedSource{added.Source.Name, added.Source.Table, added.YAML, len(added.Items), append([]string{}, added.Notes...)})
}

func whyNotAdded(err error) error {
	switch {
	case errors.Is(err, app.ErrBusy), errors.Is(err, app.ErrStopping):
		return err
	case errors.Is(err, app.ErrEditOff):
		return web.Errorf(http.StatusForbidden, "edit_off", "%v", err)
	case errors.Is(err, app.ErrConfigChanged), errors.Is(err, app.ErrConfigRefused):
		return web.Errorf(http.StatusConflict, "config_changed", "%v", err)
	case app.IsInvalid(err):
		return invalid("%v", err)
	}
	return web.Errorf(http.StatusUnprocessableEntity, "not_added", "%v", err)
}
