package server

import (
	"cmp"
	"context"
	"time"

	"github.com/nexus/nexus/internal/ticks"
	"github.com/nexus/nexus/repo"
	"github.com/nexus/nexus/repo/history"
	"github.com/nexus/nexus/repo/privacy"
	"github.com/nexus/nexus/repo/realm"
)

// A sweep is periodic upkeep. Each run is one short transaction over at most limit rows,
// and any number of nodes may run it at once.
type sweep struct {
	name  string
	every time.Duration
	limit int
	run   func(ctx context.Context, limit int) (done int, err error)
}

func (s *Server) sweeps() []sweep {
	checkPlayers := s.commands.BarredSweep()
	sweeps := []sweep{
		{"look for news", newsInterval, 1, s.news.look},
		{"sweep messages", 500 * time.Millisecond, 20_000, s.store.SweepMessages},
		{"expire parcels", time.Second, 256, s.store.ExpireParcels},
		{"announce delayed parcels", time.Second, 256, s.store.AnnounceParcels},
		{"kick barred accounts", 2 * time.Second, 500, func(ctx context.Context, limit int) (int, error) {
			_, err := checkPlayers(ctx, limit) // one step a time, or going through them all would cost as much as the players' saves
			return 0, cmp.Or(s.commands.KickNewlyBarred(ctx), err)
		}},
		{"finish erasures", 2 * time.Second, 100, privacy.In(s.db, s.store).Sweep()},
		{"count index entries", 500 * time.Millisecond, 1000, s.store.FoldIndexChanges},
		{"empty dropped indexes", 2 * time.Second, 1000, s.store.EmptyDroppedIndexes},
		{"forget hosts", time.Minute, 4, s.hosts.Forget},
		{"reap scenes of lapsed hosts", s.config.Hosts.Lease / 3, 1000, s.scenes.SweepLapsed},
		{"reap unready scenes", time.Second, 1000, func(ctx context.Context, limit int) (int, error) {
			return s.scenes.SweepUnready(ctx, s.config.Scenes.LoadTimeout, limit)
		}},
		{"save history points", 250 * time.Millisecond, history.PointsAtOnce, s.store.History.SaveLogoutPoints},
		{"prune history", time.Minute, 1000, func(ctx context.Context, limit int) (int, error) {
			return history.Prune(ctx, s.db, s.config.Persistence.HistoryRetention, limit)
		}},
	}
	sweeps = append(sweeps, s.databaseSweeps(s.db, s.store)...)
	if s.db.SharesAccounts() {
		sweeps = append(sweeps, sweep{"deliver purchases", time.Second, 500, s.shop.OutboxSweep()})
		sweeps = append(sweeps, sweep{"tell the accounts database that the realm is served", repo.HeartbeatEvery, 1,
			func(ctx context.Context, _ int) (int, error) { return 0, s.db.Heartbeat(ctx) }})
		sweeps = append(sweeps, sweep{"forget the hosts of worlds on the accounts side", time.Minute, 4, realm.NewHosts(s.db.Accounts(), s.config.Hosts.Lease).Forget})
		sweeps = append(sweeps, s.databaseSweeps(s.db.Accounts(), s.store.Accounts())...)
	}
	return sweeps
}

// databaseSweeps are those that an accounts database needs too.
func (s *Server) databaseSweeps(db *repo.DB, store *realm.Store) []sweep {
	persistence := s.config.Persistence
	return []sweep{
		{"note the clock", realm.ClockInterval, 1, store.ClockSweep()},
		{"prune receipts", 10 * time.Second, 10_000, func(ctx context.Context, limit int) (int, error) {
			return store.PruneReceipts(ctx, persistence.ReceiptRetention, limit)
		}},
		{"prune the ledger", time.Minute, 10_000, func(ctx context.Context, limit int) (int, error) {
			return history.PruneLedger(ctx, db, persistence.LedgerRetention, limit)
		}},
	}
}

func (s *Server) keepSweeping(ctx context.Context, sweep sweep) {
	for range ticks.Every(ctx, sweep.every) {
		for done := sweep.limit; done >= sweep.limit && s.db.Reachable() == nil; {
			var err error
			if done, err = sweep.run(ctx, sweep.limit); err != nil {
				if ctx.Err() == nil && s.db.Reachable() == nil && s.db.Accounts().Reachable() == nil {
					s.log.Warn("upkeep failed, and will be tried again", "sweep", sweep.name, "error", err)
				}
				break
			}
		}
	}
}

// saveLastPoints gives the history points of a drain's logouts a moment to be saved. The next login saves any that it misses.
func (s *Server) saveLastPoints(ctx context.Context) {
	ctx, cancel := context.WithTimeout(ctx, farewellTime)
	defer cancel()
	for s.db.Reachable() == nil {
		if saved, err := s.store.History.SaveLogoutPoints(ctx, history.PointsAtOnce); saved == 0 || err != nil {
			return
		}
	}
}
