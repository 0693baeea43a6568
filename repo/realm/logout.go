package realm

import (
	"context"
	"slices"
	"sync"

	"github.com/jackc/pgx/v5"

	"github.com/nexus/nexus/internal/rules"
	"github.com/nexus/nexus/models/realm"
	"github.com/nexus/nexus/repo"
)

// A logout only leaves a note in memory, and KeepPoints reads the character later. If a claim comes
// first, on any node, it finds that the point is missing and hands over what it has loaded anyway.
// So a lost note costs nothing, and what waits here can be bounded by dropping it.

const (
	// PointsAtOnce is a good limit for KeepPoints.
	PointsAtOnce = 128

	maxLogoutBytes = 64 << 20
	noteSize       = 64
)

// A logout is a session whose point is still to be stored.
type logout struct {
	rules.Session
	loaded *moment // set if the next claim has read it
	size   int
}

type logouts struct {
	mu      sync.Mutex
	waiting []logout
	bytes   int
}

func (l *logouts) add(arrivals []logout) {
	for _, arrival := range arrivals {
		if arrival.size = noteSize; arrival.loaded != nil {
			arrival.size += arrival.loaded.SizeVT()
		}
		l.mu.Lock()
		if l.bytes < maxLogoutBytes {
			l.waiting, l.bytes = append(l.waiting, arrival), l.bytes+arrival.size
		}
		l.mu.Unlock()
	}
}

// putBack undoes a take, so that a character's points are stored in order.
func (l *logouts) putBack(taken []logout) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.waiting = slices.Concat(taken, l.waiting)
	for _, logout := range taken {
		l.bytes += logout.size
	}
}

func (l *logouts) take(limit int) []logout {
	l.mu.Lock()
	defer l.mu.Unlock()
	taken := slices.Clone(l.waiting[:min(limit, len(l.waiting))])
	clear(l.waiting[:len(taken)])
	l.waiting = l.waiting[len(taken):]
	for _, logout := range taken {
		l.bytes -= logout.size
	}
	return taken
}

// noteLogouts adds no statement for a release, and one for all the claims of a batch.
func (c *commit) noteLogouts(batch *pgx.Batch, sessions []rules.Session, claimed *loader) {
	var followed []rules.Session
	for _, session := range sessions {
		if claimed.snapshots[session.Character] != nil {
			followed = append(followed, session)
		} else {
			c.logouts = append(c.logouts, logout{Session: session})
		}
	}
	findUnkept(batch, followed, func(m moment) {
		m.Snapshot, m.cause = claimed.snapshots[m.Character], "login"
		c.logouts = append(c.logouts, logout{Session: m.Session, loaded: &m})
	})
}

// findUnkept queues a search for the sessions that have no point, and calls found with a moment that lacks its snapshot.
// A point over a day old does not count, or that of a dormant character could be pruned just after a thief has woken it.
func findUnkept(batch *pgx.Batch, sessions []rules.Session, found func(moment)) {
	if len(sessions) == 0 {
		return
	}
	ids, epochs := make([]int64, len(sessions)), make([]int64, len(sessions))
	for i, session := range sessions {
		ids[i], epochs[i] = session.Character, session.Epoch
	}
	var m moment
	each(batch, `SELECT u.id, u.epoch, now(), `+ledgerMark+`, kept.at IS NOT NULL
		FROM unnest($1::bigint[], $2::bigint[]) AS u (id, epoch),
			LATERAL (SELECT max(at) FROM realm.points WHERE character_id = u.id AND epoch = u.epoch) AS kept (at)
		WHERE kept.at IS NULL OR kept.at < now() - interval '1 day'`,
		[]any{ids, epochs}, []any{&m.Character, &m.Epoch, &m.at, &m.mark, &m.again}, func() { found(m) })
}

// KeepPoints stores the points of up to limit logouts that this store has committed, and returns how many it dealt with.
// It locks no key, so nothing waits for it.
func (s *Store) KeepPoints(ctx context.Context, limit int) (int, error) {
	taken := s.logouts.take(limit)
	if len(taken) == 0 {
		return 0, nil
	}
	moments, err := s.readLogouts(ctx, taken)
	if err == nil && len(moments) > 0 {
		err = s.db.Transact(ctx, func(tx repo.Tx) error { return insertPoints(tx, moments) })
	}
	if err != nil {
		s.logouts.putBack(taken)
	}
	return len(taken), err
}

func (s *Store) readLogouts(ctx context.Context, taken []logout) (moments []moment, err error) {
	var unread []rules.Session
	var ids []int64
	for _, logout := range taken {
		if logout.loaded != nil {
			moments = append(moments, *logout.loaded)
		} else {
			unread, ids = append(unread, logout.Session), append(ids, logout.Character)
		}
	}
	if len(unread) == 0 {
		return moments, nil
	}
	err = s.db.Pipeline(ctx, repo.Reading, func(sender repo.Sender) (*pgx.Batch, error) {
		find, reads, loader, rows := &pgx.Batch{}, &pgx.Batch{}, newLoader(whole), map[int64]realm.Key{}
		keys.Select(find, func(key *realm.Key) { rows[key.ID] = *key }, `WHERE id = ANY($1)`, ids)
		findUnkept(find, unread, func(m moment) {
			if key := rows[m.Character]; key.Epoch == m.Epoch { // or else the claim since has seen to it
				m.Snapshot, m.cause = loader.add(&key), "logout"
				moments = append(moments, m)
			}
		})
		err := sender.Send(find)
		loader.queue(reads)
		return reads, err
	})
	return moments, err
}
