package signon

import (
	"maps"
	"sync"
	"time"

	"github.com/nexus/nexus/api"
)

// An account may have a burst of wrong passwords, and earns one more try in each interval.
const (
	throttleBurst    = 10
	throttleInterval = 30 * time.Second
)

// throttle limits guesses. A try is charged before it is hashed, so parallel guesses gain nothing,
// and refunded unless it was wrong, so the map grows no faster than passwords can be hashed.
type throttle struct {
	mu      sync.Mutex
	clearAt map[string]time.Time // when each account's charges will have run out
	sweptAt time.Time
}

func newThrottle() *throttle { return &throttle{clearAt: make(map[string]time.Time)} }

func (t *throttle) charge(who string) error {
	t.mu.Lock()
	defer t.mu.Unlock()
	now := time.Now()
	if now.Sub(t.sweptAt) > throttleInterval {
		maps.DeleteFunc(t.clearAt, func(_ string, clearAt time.Time) bool { return !clearAt.After(now) })
		t.sweptAt = now
	}
	owed := max(t.clearAt[who].Sub(now), 0) + throttleInterval
	if over := owed - throttleBurst*throttleInterval; over > 0 {
		return api.Refuse(api.Code_THROTTLED, "", "too many wrong passwords: try again in %s", over.Truncate(time.Second)+time.Second)
	}
	t.clearAt[who] = now.Add(owed)
	return nil
}

func (t *throttle) refund(who string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.clearAt[who] = t.clearAt[who].Add(-throttleInterval); !t.clearAt[who].After(time.Now()) {
		delete(t.clearAt, who)
	}
}
