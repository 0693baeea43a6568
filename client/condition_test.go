package client_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/nexus/nexus/api"
	"github.com/nexus/nexus/client"
	"github.com/nexus/nexus/internal/testkit/clienttest"
)

var visits = client.Component[int]{Name: "visits"}

func TestOfTwoWhoReadChangeAndPutBackAComponentOnlyOneSucceeds(t *testing.T) {
	g := startGame(t)
	key := client.Key(g.NewCharacter(nil))
	visit := func() client.Move {
		read := g.Stored(int64(key)).Components
		require.NoError(t, visits.Update(read, func(n *int) { *n++ }))
		return client.PutComponent(key, visits.Name, read[visits.Name])
	}
	for want := 1; want <= 2; want++ { // At first both find none.
		unchanged := client.RequireComponent(key, visits.Name, g.Stored(int64(key)).Components)
		first, second := visit(), visit()
		g.Commit(unchanged, first)
		g.Refusal(g.Transfer(second), api.Code_CONDITION_FAILED)
		g.Refusal(g.Transfer(unchanged), api.Code_CONDITION_FAILED)
		stored, err := visits.Get(g.Stored(int64(key)).Components)
		require.NoError(t, err)
		require.Equal(t, want, stored)
	}
}

func TestAnUnlockIsSoldOnceAndOnlyIfItIsPaidFor(t *testing.T) {
	g := startGame(t)
	alice, poor := g.NewPlayer(100), client.Key(g.NewCharacter(nil))
	unlock := client.PutComponent(alice, "mount", &api.Component{Json: "true"})
	g.Refusal(g.Transfer(unlock, client.Burn(poor, gold, 10, "mount")), api.Code_NOT_ENOUGH)
	require.Empty(t, alice.Components)

	buy := func() client.Ticket { return g.Transfer(unlock, client.Burn(alice, gold, 10, "mount")) }
	first, second := buy(), buy()
	transferred(g, first)
	g.Refusal(second, api.Code_CONDITION_FAILED)
	g.Refusal(buy(), api.Code_CONDITION_FAILED)
	require.Equal(t, "true", alice.Components["mount"].Json)
	require.EqualValues(t, 90, alice.Currencies[gold])

	g.Commit(client.PutComponent(alice, "mount", &api.Component{Json: "false"}), client.PutComponent(alice, "mount", nil))
	require.Empty(t, alice.Components)
	require.Empty(t, g.Stored(alice.Key()).Components)
}

func TestAPutOnAClaimBuildsOnWhatTheGameHasNotSavedYet(t *testing.T) {
	g := startGame(t)
	alice := g.NewPlayer(0)
	require.NoError(t, visits.Set(alice.Components, 1))
	next, err := visits.Put(alice, alice.Components, 2)
	require.NoError(t, err)
	g.Commit(next)
	require.Equal(t, "2", alice.Components[visits.Name].Json)

	alice.Components.SetBytes("fog", 0, []byte{1})
	lifted := alice.Components["fog"].CloneVT()
	lifted.Data = nil
	g.Commit(client.PutComponent(alice, "fog", lifted))

	late := g.Transfer(client.PutComponent(alice, visits.Name, &api.Component{Json: "3"}))
	require.NoError(t, visits.Set(alice.Components, 7))
	g.Refusal(late, api.Code_CONDITION_FAILED)
	require.Equal(t, "7", g.Stored(alice.Key()).Components[visits.Name].Json)
}

func TestARepeatedOrderIsKnownThoughItsComponentHasANewRevision(t *testing.T) {
	node := startNode(t)
	key := clienttest.Connect(t, node).NewCharacter(nil)
	order := func(revision int64) api.Code {
		put := &api.PutComponent{Key: key, Name: "mount", Component: &api.Component{Json: "true"}, Revision: revision}
		_, err := api.NewStateServiceClient(node.Client(t)).Transfer(t.Context(), &api.TransferRequest{
			Operation: api.NewOperation().String(), Order: "42", Moves: []*api.Move{{Move: &api.Move_PutComponent{PutComponent: put}}},
		})
		return api.RefusalOf(err).GetCode()
	}
	require.Zero(t, order(api.Absent))
	require.Equal(t, api.Code_ORDER_APPLIED, order(api.RevisionOf(&api.Component{Json: "true"})))
}

func TestAVaultPassesGoodsBetweenAnAccountsCharacters(t *testing.T) {
	node := startNode(t)
	g, other := clienttest.Connect(t, node), clienttest.Connect(t, node)
	alice := g.NewPlayer(100)
	account := alice.About.GetCharacter().Account
	vault := client.Vault(account)
	require.Equal(t, account, loaded(g, g.Load(int64(vault))).Snapshot.GetVault().Account)
	g.Commit(client.Pay(alice, vault, gold, 30), client.Give(alice.Items.Create("heirloom", ""), vault))
	released(g, alice.LogOut())

	alt := other.LogIn(created(other, other.CreateCharacter(account, "Alt", nil)).Key)
	stash := claimed(other, other.ClaimVault(account)).Claim
	require.Equal(t, goods{gold: 30, "heirloom": 1}, goodsOf(stash))
	g.Refusal(g.ClaimVault(account), api.Code_CLAIMED)
	other.Commit(client.Pay(vault, alt, gold, 20))
	requireStoredAsLive(t, other, stash)
	require.EqualValues(t, 10, stash.Currencies[gold])

	const nobody = api.FirstRealmID - 1
	g.Refusal(g.ClaimVault(nobody), api.Code_NOT_FOUND)
	g.Refusal(g.Load(api.VaultKey(nobody)), api.Code_NOT_FOUND)
	g.Refusal(g.ClaimVault(alt.Key()), api.Code_INVALID)
}
