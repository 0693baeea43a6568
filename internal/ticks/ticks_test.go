package ticks_test

import (
	"context"
	"io"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/nexus/nexus/internal/ticks"
)

func TestEveryYieldsAfterEachIntervalUntilItsContextEnds(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx, cancel := context.WithTimeout(t.Context(), 2500*time.Millisecond)
		defer cancel()
		var at []time.Duration
		began := time.Now()
		for range ticks.Every(ctx, time.Second) {
			at = append(at, time.Since(began))
		}
		assert.Equal(t, []time.Duration{time.Second, 2 * time.Second}, at)
		assert.Equal(t, 2500*time.Millisecond, time.Since(began))
	})
}

func TestRepeatStartsAtOnceAndWarnsOnceForEachRunOfFailures(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx, cancel := context.WithTimeout(t.Context(), 3500*time.Millisecond)
		defer cancel()
		results := []error{io.EOF, io.ErrClosedPipe, nil, io.ErrShortWrite}
		var warned []error
		ticks.Repeat(ctx, time.Second, func() (err error) {
			err, results = results[0], results[1:]
			return err
		}, func(err error) { warned = append(warned, err) })
		assert.Equal(t, []error{io.EOF, io.ErrShortWrite}, warned)
	})
}
