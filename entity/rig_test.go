package entity_test

import (
	"bytes"
	"context"
	"iter"
	"maps"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/nexus/nexus/entity"
	"github.com/nexus/nexus/internal/testkit/relay"
)

// A vault is a world of chests, whose game loop is the test.
type vault struct {
	*entity.World
	t      *testing.T
	chests entity.Table[Chest]
	live   map[int64]*Chest
	clone  func(*Chest) *Chest
}

func claimVault(t *testing.T, store *entity.Store, options entity.WorldOptions) *vault {
	t.Helper()
	world, err := store.ClaimWorld(t.Context(), "vault", options)
	require.NoError(t, err)
	v := &vault{World: world, t: t, chests: tableOf[Chest](t, store), live: map[int64]*Chest{}, clone: (*Chest).clone}
	tracked, err := entity.Track(world, v.chests,
		func() iter.Seq[*Chest] { return maps.Values(v.live) }, func(c *Chest) *Chest { return v.clone(c) })
	require.NoError(t, err)
	loaded, err := tracked.Load(t.Context(), entity.Filter{})
	require.NoError(t, err)
	v.add(loaded...)
	return v
}

func newVault(t *testing.T) *vault { return claimVault(t, newStore(t), entity.WorldOptions{}) }

func (v *vault) add(chests ...*Chest) {
	for _, chest := range chests {
		v.live[chest.ID] = chest
	}
}

// deposit is a critical operation on the first chest, which would show if it ran twice. Its answer is set once polled.
func (v *vault) deposit(gold int64) *[]error {
	const id = 1
	answers := new([]error)
	require.NoError(v.t, v.Critical(func(ctx context.Context, tx *entity.Tx) error {
		chest, err := v.chests.In(tx).Get(ctx, id)
		if err != nil {
			return err
		}
		chest.Gold += gold
		return v.chests.In(tx).Upsert(ctx, chest)
	}, func(err error) {
		if *answers = append(*answers, err); err == nil {
			v.live[id].Gold += gold
		}
	}))
	return answers
}

func pollUntil(t testing.TB, world *entity.World, done func() bool) {
	t.Helper()
	for timeout := time.After(time.Minute); ; {
		if _ = world.Poll(); done() { // the answers tell of a lost claim too
			return
		}
		select {
		case <-world.Ready():
		case <-timeout:
			require.FailNow(t, "the world never answered")
		}
	}
}

func save(t testing.TB, world *entity.World) entity.Saved {
	t.Helper()
	var saved *entity.Saved
	require.NoError(t, world.Save(func(s entity.Saved) { saved = &s }))
	pollUntil(t, world, func() bool { return saved != nil })
	return *saved
}

// written saves, and returns how many entities that wrote.
func (v *vault) written() int {
	v.t.Helper()
	saved := save(v.t, v.World)
	require.NoError(v.t, saved.Err)
	return saved.Written
}

// A link is a connection to PostgreSQL that can lose the reply to a COMMIT.
type link struct {
	database string

	mu        sync.Mutex
	after     string // a reply that arms it
	armed     bool
	meanwhile func()
	dropped   int
}

func newLink(t *testing.T, database string) *link {
	l := &link{}
	l.database = relay.EditReplies(t, database, func(reply []byte) []byte {
		l.mu.Lock()
		defer l.mu.Unlock()
		if l.after != "" && bytes.Contains(reply, []byte(l.after)) {
			l.after, l.armed = "", true
		}
		if !l.armed || !bytes.Contains(reply, []byte("COMMIT\x00")) {
			return reply
		}
		if l.armed, l.dropped = false, l.dropped+1; l.meanwhile != nil {
			l.meanwhile()
		}
		return nil
	})
	return l
}

// dropCommitReply cuts the connection in place of the first COMMIT reply that follows another reply.
// Meanwhile runs when PostgreSQL has committed, and before the cut.
func (l *link) dropCommitReply(after string, meanwhile func()) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.after, l.meanwhile = after, meanwhile
}

func (l *link) drops() int {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.dropped
}
