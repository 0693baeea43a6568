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
