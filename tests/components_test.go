package tests

import (
	"context"
	"encoding/json"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/proto"

	"github.com/nexus/nexus/api"
	"github.com/nexus/nexus/client"
	"github.com/nexus/nexus/internal/testkit/servertest"
)

type questLog struct {
	Step  int64
	Notes string
}

var quests = client.Component[questLog]{Name: "quests", Version: 2}

// A componentRig is a game server whose loop is the test.
type componentRig struct {
	*client.Host
	t    *testing.T
	node *servertest.Node
}

func newComponentRig(t *testing.T) componentRig {
	t.Parallel()
	node := servertest.Start(t)
	host, err := client.Connect(t.Context(), client.Options{
		Addrs: []string{node.Addr}, Key: node.Key, Name: "zone", SaveInterval: 1000 * time.Hour, GoodsInterval: 1000 * time.Hour, NotGoods: []string{"rain"},
	})
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, host.Close(context.WithoutCancel(t.Context()))) })
	return componentRig{host, t, node}
}

// heard returns the host's next event, which must be an E.
func heard[E client.Event](r componentRig, _ client.Ticket) E {
	r.t.Helper()
	for {
		for event := range r.Poll() {
			require.IsType(r.t, *new(E), event, "%v", event)
			return event.(E)
		}
		select {
		case <-r.Ready():
		case <-time.After(patience):
			require.FailNow(r.t, "no event came")
		}
	}
}

func (r componentRig) stored(key int64) *api.Data {
	return heard[client.Loaded](r, r.Load(key)).Snapshot.Data
}

func TestEveryKindOfKeyCarriesComponentsExactly(t *testing.T) {
	r := newComponentRig(t)
	account, err := api.NewAccountServiceClient(r.node.Client(t)).CreateAccount(t.Context(), &api.CreateAccountRequest{Username: "alice"})
	require.NoError(t, err)
	alice := heard[client.Created](r, r.CreateCharacter(account.Id, "Alice", nil)).Key
	guild := heard[client.Created](r, r.CreateGuild("Wardens", alice, "chief")).Key
	plot := heard[client.Created](r, r.CreatePlot("hill 1", alice)).Key
	heard[client.Released](r, heard[client.Claimed](r, r.ClaimWorld("weather")).Claim.LogOut())

	log, bytes := questLog{1<<53 + 1, "🐉"}, []byte{0, 0xff, 0xfe}
	for _, key := range []int64{alice, guild, plot, api.WorldKey("weather")} {
		claim := heard[client.Claimed](r, r.Claim(key)).Claim
		require.NoError(t, quests.Set(claim.Components, questLog{Step: 1}))
		heard[client.Saved](r, claim.Save())
		require.NoError(t, quests.Update(claim.Components, func(q *questLog) { q.Step, q.Notes = q.Step+1<<53, "🐉" }))
		claim.Components.SetBytes("fog", 7, bytes)
		heard[client.Released](r, claim.LogOut())

		loaded := heard[client.Claimed](r, r.Claim(key)).Claim.Components
		found, err := quests.Get(loaded)
		require.NoError(t, err)
		assert.Equal(t, log, found)
		data, version, _ := loaded.Bytes("fog")
		assert.Equal(t, bytes, data)
		assert.EqualValues(t, 7, version)
	}

	spaced := &api.Component{Version: 1, Json: `{"z": 1e100000,  "a": 1}`}
	heard[client.Transferred](r, r.Transfer(client.PutComponent(client.Key(account.Id), "settings", spaced)))
	spaced.Revision = api.RevisionOf(spaced)
	assert.True(t, proto.Equal(spaced, r.stored(account.Id).Components["settings"]))
}

func TestComponentsAreDirtyOneByOneAndCommitWithTheRest(t *testing.T) {
	r := newComponentRig(t)
	world := heard[client.Claimed](r, r.ClaimWorld("npcs")).Claim
	for _, name := range []string{"kept", "changed", "deleted"} {
		world.Components.SetBytes(name, 1, []byte("old"))
	}
	heard[client.Saved](r, world.Save())
	require.NoError(t, r.node.DB.Gorm(t.Context()).Exec(`UPDATE realm.components SET data = 'not rewritten' WHERE name = 'kept'`).Error)

	world.Components["changed"].Data[0] = 'O'
	delete(world.Components, "deleted")
	world.Currencies["gold"] = 5
	for _, bad := range []*api.Component{{Json: "{"}, {Data: []byte(strings.Repeat("x", api.MaxComponentSize+1))}} {
		world.Components["bad"] = bad
		assert.Contains(t, heard[client.Refused](r, world.Save()).Refusal.Field, "bad")
		assert.Empty(t, r.stored(world.Key()).Currencies)
	}
	delete(world.Components, "bad")
	heard[client.Saved](r, world.Save())

	stored := r.stored(world.Key())
	assert.Len(t, stored.Components, 2)
	assert.Equal(t, "not rewritten", string(stored.Components["kept"].Data))
	assert.Equal(t, "Old", string(stored.Components["changed"].Data))
	assert.EqualValues(t, 5, stored.Currencies["gold"])
}

func TestAWorldKeySavesOnAnIntervalOfItsOwn(t *testing.T) {
	r := newComponentRig(t)
	slow, quick := heard[client.Claimed](r, r.ClaimWorld("slow")).Claim, heard[client.Claimed](r, r.ClaimWorld("quick")).Claim
	slow.Components.SetBytes("rain", 1, []byte{1})
	quick.Components.SetBytes("rain", 1, []byte{1})
	quick.SetSaveInterval(10 * time.Millisecond)
	assert.Same(t, quick, heard[client.Saved](r, client.Ticket{}).Claim)
	quick.SetSaveInterval(0)
	assert.Len(t, r.stored(quick.Key()).GetComponents(), 1)
	assert.Empty(t, r.stored(slow.Key()).GetComponents())
}

func TestATypedComponentUpgradesAnOlderVersionAndRefusesANewerOne(t *testing.T) {
	t.Parallel()
	stored := client.Components{}
	require.NoError(t, client.Component[int64]{Name: "quests", Version: 1}.Set(stored, 4))
	_, err := quests.Get(stored)
	require.ErrorContains(t, err, "has version 1")

	upgrading := quests
	upgrading.Upgrade = func(_ uint32, old []byte) (log questLog, err error) {
		err = json.Unmarshal(old, &log.Step)
		return log, err
	}
	log, err := upgrading.Get(stored)
	require.NoError(t, err)
	assert.Equal(t, questLog{Step: 4}, log)

	stored["quests"].Version = 3
	require.ErrorContains(t, upgrading.Update(stored, func(*questLog) {}), "has version 3")
	assert.Equal(t, "4", stored["quests"].Json)
}
