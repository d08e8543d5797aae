package crawler

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"sync"
	"time"

	"golang.org/x/sync/semaphore"

	"sujip/internal/collect"
	"sujip/internal/model"
	"sujip/internal/stream"
)

// maxDeliveries keeps a task that kills its worker from going round for ever.
const maxDeliveries = 10

// Enqueue leaves a run to the workers. If the source has a task already, the fault's reason is AlreadyRunning.
func Enqueue(ctx context.Context, client *stream.Client, source string, request collect.Request) error {
	var args []any
	if request.Timeout > 0 {
		args = append(args, "timeout", request.Timeout.String())
	}
	if request.Retries != nil {
		args = append(args, "retries", *request.Retries)
	}
	if request.Backfill {
		args = append(args, "backfill", "true")
	}
	if request.Accept {
		args = append(args, "accept", "true")
	}
	if request.Refresh {
		args = append(args, "refresh", "true")
	}
	if request.Scheduled {
		args = append(args, "scheduled", "true")
	}
	return client.Enqueue(ctx, source, args...)
}

func decodeTask(task stream.Fields) (request collect.Request, err error) {
	for name, text := range task {
		switch name {
		case "timeout":
			if request.Timeout, err = time.ParseDuration(text); request.Timeout < 0 {
				err = strconv.ErrRange
			}
		case "retries":
			request.Retries = new(int)
			*request.Retries, err = strconv.Atoi(text)
		case "backfill":
			request.Backfill, err = strconv.ParseBool(text)
		case "refresh":
			request.Refresh, err = strconv.ParseBool(text)
		case "scheduled":
			request.Scheduled, err = strconv.ParseBool(text)
		case "accept":
			request.Accept, err = strconv.ParseBool(text)
		}
		if err != nil {
			return request, fmt.Errorf("`%s` cannot be %q: queue tasks with `sujip crawl --enqueue`", name, model.Excerpt(text))
		}
	}
	return request, nil
}

// Work collects the sources that crawl:tasks names, up to limit at once, until ctx ends. It calls done
// with each run. A task stays pending until its run's end is published, so a dead worker's goes to another.
func (c *Crawler) Work(ctx context.Context, limit int, done func(model.Run)) {
	var active sync.Map // the ids of the tasks under way
	var running sync.WaitGroup
	defer running.Wait()
	slots, outage := semaphore.NewWeighted(int64(limit)), stream.Outage{Log: c.client.Log, Of: "Redis"}
	for slots.Acquire(ctx, 1) == nil {
		task, deliveries, err := c.client.NextTask(ctx, limit, func(id stream.ID) bool {
			_, found := active.Load(id)
			return found
		})
		if ctx.Err() == nil {
			outage.Note(stream.Explain(err))
		}
		if task == nil {
			if slots.Release(1); err != nil {
				stream.Sleep(ctx, time.Second/2)
			}
			continue
		}
		active.Store(task.ID, true)
		running.Go(func() {
			c.awaitTasks(ctx, task, slots)
			if err := c.do(ctx, task, deliveries, done); err != nil && ctx.Err() == nil {
				c.client.Log.Warn("the task stays in the queue", "source", task.Fields[stream.FieldSource], "error", err)
				stream.Sleep(ctx, time.Second)
			}
			active.Delete(task.ID)
			slots.Release(1)
		})
	}
}

// do returns an error for a task that is to be tried again.
func (c *Crawler) do(ctx context.Context, task *stream.Message, deliveries int64, done func(model.Run)) error {
	source := stream.SourceNamed(c.config, task.Fields[stream.FieldSource])
	request, err := decodeTask(task.Fields)
	switch {
	case source == nil || source.External:
		err = fmt.Errorf("this worker's config has no source %q to collect: restart it with the config that queued the task",
			model.Excerpt(task.Fields[stream.FieldSource]))
	case deliveries >= maxDeliveries:
		err = fmt.Errorf("%d workers took this task and none finished it: try `sujip crawl %s`", deliveries, source.Name)
	}
	if err != nil {
		if _, err := c.client.DeadLetter(ctx, *task, c.config.Hide(err.Error()), "", 0); err != nil {
			return err
		}
		return c.client.FinishTask(ctx, task.ID)
	}

	announced, err := c.Announce(ctx, source)
	if errors.Is(err, stream.ErrAlreadyRunning) {
		done(collect.Unstarted(c.config, source, err))
		return c.client.FinishTask(ctx, task.ID)
	} else if err != nil {
		return err
	}
	announced.task = task.ID.String()
	run := announced.Run(ctx, request)
	if done(run); !announced.ended || run.Status == model.Interrupted {
		return errors.New("its run was not published to the end")
	}
	return nil
}
