package tests

import (
	"slices"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/nexus/nexus/api"
	"github.com/nexus/nexus/client"
	"github.com/nexus/nexus/internal/testkit/relay"
	"github.com/nexus/nexus/internal/testkit/repotest"
	"github.com/nexus/nexus/repo/recovery"
)

// A tale is steps that each leave unsaved changes for a request to carry. Alice and Bob each start
// with 100 gold, a sword and a shield. After a step they have its gold and numbers of items, and
// so has the mail.
var tale = []struct {
	play  func(h *client.Host, alice, bob *client.Claim)
	after []int64
}{
	{after: []int64{100, 2, 100, 2, 0, 0}},
	{func(h *client.Host, alice, bob *client.Claim) { // a sale, and then mail that touches only the gold
		alice.Items.At(nil, "hand").Count = 0
		alice.Currencies["gold"] += 50
		parcel := h.NewParcel()
		h.Transfer(client.Send(parcel, client.Parcel{From: alice, To: bob.Key()}), client.Pay(alice, parcel, "gold", 1))
	}, []int64{149, 1, 100, 2, 1, 0}},
	{func(h *client.Host, alice, bob *client.Claim) { // loot, and then a trade that is paid with it
		bob.Currencies["gold"] += 30
		h.Transfer(client.Give(alice.Items.At(nil, "arm"), bob), client.Pay(bob, alice, "gold", 120))
	}, []int64{269, 0, 10, 3, 1, 0}},
	{func(_ *client.Host, _, bob *client.Claim) { // a purchase, and then a logout
		bob.Currencies["gold"] -= 10
		bob.Items.Create("potion", "")
		bob.LogOut()
	}, []int64{269, 0, 0, 4, 1, 0}},
}

// The node and the game server die together, at the database's first reply, then at its second, and so on.
func TestCrashAtAnyStepLeavesAStateThatReallyWasWithAllThatWasConfirmed(t *testing.T) {
	t.Parallel()
	s := newStage(t, repotest.Migrated(t))
	var fuse atomic.Int64
	crashed := make(chan struct{}, 1)
	e := onDatabase(relay.EditReplies(t, s.database, func(reply []byte) []byte {
		switch left := fuse.Add(-1); {
		case left == 0:
			crashed <- struct{}{}
			return nil
		case left < 0:
			return nil
		}
		return reply
	}), crowded...)
	start := &api.Data{Currencies: map[string]int64{"gold": 100}, Items: []*api.Item{
		{Definition: "sword", Slot: "hand", Count: 1}, {Definition: "shield", Slot: "arm", Count: 1},
	}}

	met := map[int]bool{}
	for replies, confirmed := int64(1), 0; confirmed < len(tale)-1; replies++ {
		fuse.Store(1 << 40)
		running := e.serve(t)
		host := s.connect(running.addr)
		claims := claimAll(t, host, s.characters(host, running.addr, 2, start))
		fuse.Store(replies)
		confirmed = tell(t, host, claims, crashed)
		running.kill()
		dropHost(host)

		stored := s.numbers(`
			WITH keys AS (SELECT id, coalesce(amounts[1], 0) AS gold, (SELECT count(*) FROM realm.items WHERE holder_id = k.id) AS items FROM realm.keys AS k)
			SELECT unnest(ARRAY[a.gold, a.items, b.gold, b.items, coalesce(mail.gold, 0), coalesce(mail.items, 0)])
			FROM keys AS a JOIN keys AS b ON a.id = ? AND b.id = ?
			LEFT JOIN realm.parcels AS p ON p.sender_id = a.id LEFT JOIN keys AS mail ON mail.id = p.id`, claims[0].Key(), claims[1].Key())
		step := confirmed
		if !slices.Equal(stored, tale[step].after) {
			step = min(step+1, len(tale)-1)
		}
		require.Equal(t, tale[step].after, stored, "after a crash at reply %d, with step %d confirmed", replies, confirmed)
		met[step] = true
	}
	require.Len(t, met, len(tale), "the crashes must reach every step")
	faults, err := recovery.Verify(t.Context(), s.db)
	require.NoError(t, err)
	require.Empty(t, faults)
}

// tell plays the tale until it ends or the crash comes, and returns the last step that was confirmed.
func tell(t *testing.T, host *client.Host, claims []*client.Claim, crashed <-chan struct{}) (confirmed int) {
	for _, step := range tale[1:] {
		step.play(host, claims[0], claims[1])
		for timeout := time.After(patience); host.Pending() > 0; {
			select {
			case <-crashed:
				return confirmed
			case <-timeout:
				require.FailNow(t, "a step is unanswered")
			case <-host.Ready():
			}
			for event := range host.Poll() {
				if refused, ok := event.(client.Refused); ok {
					require.NoError(t, refused.Refusal)
				}
			}
		}
		confirmed++
	}
	return confirmed
}
