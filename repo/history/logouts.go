package history

import (
	"context"
	"slices"
	"sync"

	"github.com/jackc/pgx/v5"

	"github.com/nexus/nexus/api"
	"github.com/nexus/nexus/internal/rules"
	"github.com/nexus/nexus/models/realm"
	"github.com/nexus/nexus/repo"
	"github.com/nexus/nexus/repo/internal/bulk"
)

// A logout only joins a queue in memory, and SaveLogoutPoints reads the character later. If the character logs in
// first, on any node, that login finds the point missing, and queues the snapshot that it has loaded anyway.
// So no point depends on the queue, which drops logouts when it is full.

var keys = bulk.Of[realm.Key]()

const (
	// PointsAtOnce is a good limit for SaveLogoutPoints.
	PointsAtOnce = 128

	maxLogoutBytes = 64 << 20
	logoutSize     = 64
)

// A logout is a session whose point is still to be stored.
type logout struct {
	rules.Session
	loaded *draft // set if the next claim has read it
	size   int
}

type logoutQueue struct {
	mu      sync.Mutex
	waiting []logout
	bytes   int
}

// Queue leaves the logouts of a transaction that has committed for SaveLogoutPoints.
func (s *Store) Queue(logouts Logouts) {
	l := &s.logouts
	for _, ended := range logouts {
		if ended.size = logoutSize; ended.loaded != nil {
			ended.size += ended.loaded.SizeVT()
		}
		l.mu.Lock()
		if l.bytes < maxLogoutBytes {
			l.waiting, l.bytes = append(l.waiting, ended), l.bytes+ended.size
		}
		l.mu.Unlock()
	}
}

// putBack undoes a take, so that a character's points are stored in order.
func (l *logoutQueue) putBack(taken []logout) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.waiting = slices.Concat(taken, l.waiting)
	for _, logout := range taken {
		l.bytes += logout.size
	}
}

func (l *logoutQueue) take(limit int) []logout {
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

// Logouts collects the logouts of one transaction.
type Logouts []logout

// Add collects the sessions that have ended in a workspace. Claimed has the snapshots of the characters that it claims.
// It adds one statement to the batch for all of those, and none for the rest.
func (l *Logouts) Add(batch *pgx.Batch, w *rules.Workspace, claimed map[int64]*api.Snapshot) {
	var loggedIn []rules.Session
	for _, session := range w.Sessions {
		if claimed[session.Character] != nil {
			loggedIn = append(loggedIn, session)
		} else {
			*l = append(*l, logout{Session: session})
		}
	}
	findUnsaved(batch, loggedIn, func(d draft) {
		d.Snapshot, d.cause = claimed[d.Character], "login"
		if w.Key(d.Character).ForEdit {
			d.cause = "before edit"
		}
		*l = append(*l, logout{Session: d.Session, loaded: &d})
	})
}

// findUnsaved queues a search for the sessions that have no point, and calls found with a draft that lacks its snapshot.
// A point over a day old does not count: a long-unplayed character's could be pruned just after a thief has logged in.
func findUnsaved(batch *pgx.Batch, sessions []rules.Session, found func(draft)) {
	if len(sessions) == 0 {
		return
	}
	ids, epochs := make([]int64, len(sessions)), make([]int64, len(sessions))
	for i, session := range sessions {
		ids[i], epochs[i] = session.Character, session.Epoch
	}
	var d draft
	batch.Queue(`SELECT u.id, u.epoch, now(), `+ledgerMark+`, saved.at IS NOT NULL
		FROM unnest($1::bigint[], $2::bigint[]) AS u (id, epoch),
			LATERAL (SELECT max(at) FROM realm.points WHERE character_id = u.id AND epoch = u.epoch) AS saved (at)
		WHERE saved.at IS NULL OR saved.at < now() - interval '1 day'`,
		ids, epochs).Query(func(rows pgx.Rows) error {
		_, err := pgx.ForEachRow(rows, []any{&d.Character, &d.Epoch, &d.at, &d.mark, &d.extra}, func() error {
			found(d)
			return nil
		})
		return err
	})
}

// SaveLogoutPoints stores the points of up to limit logouts from the queue, and returns how many it dealt with.
// It locks no key, so nothing waits for it.
func (s *Store) SaveLogoutPoints(ctx context.Context, limit int) (int, error) {
	taken := s.logouts.take(limit)
	if len(taken) == 0 {
		return 0, nil
	}
	drafts, err := s.readLogouts(ctx, taken)
	if err == nil && len(drafts) > 0 {
		err = s.db.Transact(ctx, func(tx repo.Tx) error { return insertPoints(tx, drafts) })
	}
	if err != nil {
		s.logouts.putBack(taken)
	}
	return len(taken), err
}

func (s *Store) readLogouts(ctx context.Context, taken []logout) (drafts []draft, err error) {
	var unread []rules.Session
	var ids []int64
	for _, logout := range taken {
		if logout.loaded != nil {
			drafts = append(drafts, *logout.loaded)
		} else {
			unread, ids = append(unread, logout.Session), append(ids, logout.Character)
		}
	}
	if len(unread) == 0 {
		return drafts, nil
	}
	err = s.db.Pipeline(ctx, repo.Reading, func(sender repo.Sender) (*pgx.Batch, error) {
		find, reads, rows := &pgx.Batch{}, &pgx.Batch{}, map[int64]realm.Key{}
		keys.Select(find, func(key *realm.Key) { rows[key.ID] = *key }, `WHERE id = ANY($1)`, ids)
		var unsaved []*realm.Key
		first := len(drafts)
		findUnsaved(find, unread, func(d draft) {
			if key := rows[d.Character]; key.Epoch == d.Epoch { // otherwise a later login has queued the point
				d.cause = "logout"
				drafts, unsaved = append(drafts, d), append(unsaved, &key)
			}
		})
		err := sender.Send(find)
		snapshots := s.load(reads, unsaved...)
		for i, key := range unsaved {
			drafts[first+i].Snapshot = snapshots[key.ID]
		}
		return reads, err
	})
	return drafts, err
}
