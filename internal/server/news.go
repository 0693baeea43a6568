package server

import (
	"context"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/nexus/nexus/repo/realm"
)

// newsInterval is how often a node looks for news on behalf of all its waiting pulses. LISTEN would not pass a pooler.
const newsInterval = 50 * time.Millisecond

// news wakes the pulses that wait.
type news struct {
	hosts *realm.Hosts

	mu      sync.Mutex
	waiting map[chan struct{}]int64 // each pulse's host
}

// await reports whether a host has news before ctx ends.
func (n *news) await(ctx context.Context, host int64) bool {
	woken := make(chan struct{})
	n.mu.Lock()
	n.waiting[woken] = host
	n.mu.Unlock()
	select {
	case <-woken:
		return true
	case <-ctx.Done():
		n.mu.Lock()
		defer n.mu.Unlock()
		delete(n.waiting, woken)
		return false
	}
}

// look is a sweep.
func (n *news) look(ctx context.Context, _ int) (int, error) {
	n.mu.Lock()
	hosts := slices.Collect(maps.Values(n.waiting))
	n.mu.Unlock()
	if len(hosts) == 0 {
		return 0, nil
	}
	hosts, err := n.hosts.WithNews(ctx, hosts)
	n.mu.Lock()
	defer n.mu.Unlock()
	for woken, host := range n.waiting {
		if slices.Contains(hosts, host) {
			delete(n.waiting, woken)
			close(woken)
		}
	}
	return 0, err
}
