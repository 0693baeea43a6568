package realm

import (
	"context"
	"time"

	"github.com/nexus/nexus/repo/internal/clock"
	"github.com/nexus/nexus/repo/internal/receipts"
)

// ClockInterval is how often each node must run its ClockSweep.
const ClockInterval = time.Second

// ClockSweep returns a sweep that records what the database's clock reads, so that a jump of that clock expires nothing early.
func (s *Store) ClockSweep() func(context.Context, int) (int, error) {
	keeper := clock.NewKeeper(s.db, s.options.Lease)
	return func(ctx context.Context, _ int) (int, error) { return 0, keeper.Note(ctx) }
}

// PruneReceipts deletes up to limit receipts that are older than retention, and returns how many.
// From then on, a resend of their operations is refused as expired.
func (s *Store) PruneReceipts(ctx context.Context, retention time.Duration, limit int) (int, error) {
	return receipts.Prune(ctx, s.db, retention, limit)
}
