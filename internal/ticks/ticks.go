// Package ticks paces background loops.
package ticks

import (
	"context"
	"time"
)

// Every yields after each interval, until ctx ends. A slow loop skips ticks.
func Every(ctx context.Context, interval time.Duration) func(yield func() bool) {
	return func(yield func() bool) {
		for ticks := time.Tick(interval); ; {
			select {
			case <-ctx.Done():
				return
			case <-ticks:
			}
			if !yield() {
				return
			}
		}
	}
}

// Repeat runs work now and after each interval, until ctx ends. It passes warn the first error of each run of failures.
func Repeat(ctx context.Context, interval time.Duration, work func() error, warn func(error)) {
	failing := false
	once := func() bool {
		err := work()
		if err != nil && !failing && ctx.Err() == nil {
			warn(err)
		}
		failing = err != nil
		return true
	}
	once()
	Every(ctx, interval)(once)
}
