package app

import (
	"context"
	"errors"
	"maps"
	"sync"

	"sujip/internal/collect"
	"sujip/internal/config"
	"sujip/internal/model"
	"sujip/internal/store"
)

// OnDemand is a Daemon with no schedule: it works only when it is asked, and creates no database until it runs a source.
// Each request gets the config as it is on disk by then. It is safe for concurrent use.
type OnDemand struct {
	load func() (*config.Config, error)
	life context.Context
	stop func()
	work sync.WaitGroup

	mu      sync.Mutex
	current *generation
	files   string               // the fingerprint of current
	running map[string]bool      // by source
	ended   map[string]model.Run // the last run of each, which the database lacks if it was the database that failed
}

// StartOnDemand returns an OnDemand that takes over a, and calls load when the config's files have changed.
func (a *App) StartOnDemand(ctx context.Context, load func() (*config.Config, error)) *OnDemand {
	o := &OnDemand{load: load, current: &generation{App: a}, files: fingerprint(a.Config), running: map[string]bool{}, ended: map[string]model.Run{}}
	o.life, o.stop = context.WithCancel(ctx)
	return o
}

// Stop interrupts the runs under way, and waits until they have stored what they had in hand.
func (o *OnDemand) Stop() {
	o.stop()
	o.work.Wait()
	o.current.Close()
}

// use returns the current config's App, which stays open until done is called.
func (o *OnDemand) use() (a *App, done func(), err error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if old, files := o.current, fingerprint(o.current.Config); files != o.files {
		cfg, err := o.load()
		if err != nil {
			return nil, nil, errors.New(old.Config.Hide(err.Error()))
		}
		o.current, o.files = &generation{App: New(cfg, old.Options)}, files
		o.work.Go(func() {
			old.users.Wait()
			old.Close()
		})
	}
	o.current.users.Add(1)
	return o.current.App, o.current.users.Done, nil
}

// Call runs a use case.
func (o *OnDemand) Call(_ context.Context, fn func(*App) (string, error)) (string, error) {
	a, done, err := o.use()
	if err != nil {
		return "", err
	}
	defer done()
	return fn(a)
}

// RunNow starts a run of a source in the background.
func (o *OnDemand) RunNow(_ context.Context, name string) error {
	a, done, err := o.use()
	if err != nil {
		return err
	}
	o.mu.Lock()
	defer o.mu.Unlock()
	switch source := a.Config.Source(name); {
	case source == nil:
		err = ErrNoSource
	case source.External:
		err = ErrExternal
	case o.running[name]:
		err = ErrRunning
	}
	if err != nil {
		done()
		return err
	}
	o.running[name] = true
	o.work.Go(func() {
		defer done()
		result, err := a.Run(o.life, RunInput{Sources: []string{name}, Watch: func(string, *collect.Progress) func(model.Run) { return func(model.Run) {} }})
		if err != nil {
			result.Runs = []model.Run{collect.Unstarted(a.Config, a.Config.Source(name), err)}
		}
		o.mu.Lock()
		defer o.mu.Unlock()
		delete(o.running, name)
		for _, run := range result.Runs {
			o.ended[name] = run
		}
	})
	return nil
}

// Sources returns every source, in the config's order.
func (o *OnDemand) Sources(ctx context.Context) ([]SourceState, error) {
	a, done, err := o.use()
	if err != nil {
		return nil, err
	}
	defer done()
	// Read before the database, so that a run which no longer counts as running has its result there.
	o.mu.Lock()
	running, ended := maps.Clone(o.running), maps.Clone(o.ended)
	o.mu.Unlock()
	var states []SourceState
	db, err := a.existingStore(ctx)
	if errors.Is(err, store.ErrNoDatabase) {
		for _, source := range a.Config.Sources {
			states = append(states, SourceState{Source: source})
		}
	} else if err != nil {
		return nil, err
	} else if states, err = a.sourceStates(ctx, db, new(history), a.Config.Sources); err != nil {
		return nil, err
	}
	for i := range states {
		state := &states[i]
		state.Running = state.Running || running[state.Name]
		if run, ok := ended[state.Name]; ok && (state.LastRun == nil || run.Started.After(state.LastRun.Started)) {
			state.LastRun = &run
		}
	}
	return states, nil
}
