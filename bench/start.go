package main

import (
	"context"
	"fmt"
	"io"
	"time"
)

func (b *bench) start(ctx context.Context) error {
	fmt.Println("start: `sujip version`")
	costs, err := inTurn(21, func() ([]cost, error) {
		c, err := measure(ctx, io.Discard, b.sujip, "version")
		return []cost{c}, err
	})
	if err != nil {
		return err
	}
	b.atMost("ms", ratio(costs[0].Elapsed, time.Millisecond), 50)
	b.atMost("ms of CPU", ratio(costs[0].CPU, time.Millisecond), 50)
	return nil
}
