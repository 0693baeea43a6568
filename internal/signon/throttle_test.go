package signon

import (
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"
)

func TestAThrottledAccountEarnsTriesBackAndIsThenForgotten(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		throttle := newThrottle()
		for range throttleBurst {
			require.NoError(t, throttle.charge("alice"))
		}
		require.Error(t, throttle.charge("alice"))
		time.Sleep(throttleInterval)
		require.NoError(t, throttle.charge("alice"))
		require.Error(t, throttle.charge("alice"))

		time.Sleep(throttleBurst * throttleInterval)
		require.NoError(t, throttle.charge("bob"))
		throttle.refund("bob")
		require.Empty(t, throttle.clearAt)
	})
}
