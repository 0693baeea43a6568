package admin_test

import (
	"fmt"
	"maps"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/types/known/durationpb"

	"github.com/nexus/nexus/api"
	adminapi "github.com/nexus/nexus/api/admin"
	"github.com/nexus/nexus/config"
	"github.com/nexus/nexus/internal/testkit/servertest"
	"github.com/nexus/nexus/repo"
	"github.com/nexus/nexus/repo/history"
)

// A robbery is a realm in which Hero has a point with some gear, and Thief has 5 potions.
type robbery struct {
	*testRealm
	point, thief                          int64
	sword, bag, gem, potions, stash, free int64
}

func newRobbery(t *testing.T, tune ...func(*config.Config)) robbery {
	r := robbery{testRealm: newRealm(t, tune...)}
	id := r.ids()
	r.thief, r.sword, r.bag, r.gem, r.potions, r.stash, r.free = r.stranger("Thief"), id, id+1, id+2, id+3, id+4, id+5
	r.transfer(&api.Move{Move: &api.Move_Mint{Mint: &api.Mint{
		To: r.thief, Reason: "quest", What: &api.Mint_Item{Item: &api.Item{Id: r.stash, Definition: "potion", Count: 5}},
	}}})
	r.play(&api.Data{Currencies: gold(100), State: &api.State{Progress: &api.Progress{Level: 9}}, Items: []*api.Item{
		{Id: r.sword, Definition: "sword", Count: 1, Slot: "hand", Properties: []byte("+5")},
		{Id: r.bag, Definition: "bag", Count: 1, Slot: "back"},
		{Id: r.gem, Definition: "gem", Count: 1, Parent: r.bag, Slot: "1"},
		{Id: r.potions, Definition: "potion", Count: 10},
	}})
	r.point = r.awaitPoints(1)
	return r
}

func (r robbery) to(point int64) *adminapi.RestoreCharacterRequest {
	return &adminapi.RestoreCharacterRequest{Character: "hero", Point: point, Reason: "ticket 7"}
}

func (r robbery) restore(point int64) *adminapi.Restoration {
	defer r.verify()
	return must(r.RestoreCharacter(r.ctx, r.to(point)))(r.t)
}

func (r robbery) differences(from, to int64) []*adminapi.Difference {
	return must(r.ComparePoints(r.ctx, &adminapi.ComparePointsRequest{Character: "hero", From: from, To: to}))(r.t).Differences
}

func lines(goods []*adminapi.Goods) (texts []string) {
	for _, g := range goods {
		texts = append(texts, fmt.Sprint(g.Amount, " ", g.Asset))
	}
	return texts
}

func withheld(r *adminapi.Restoration) []string {
	texts := lines(r.Withheld)
	for i, g := range r.Withheld {
		if to := r.Names[g.WentTo]; to != nil {
			texts[i] += " to " + to.Kind + " " + to.Name
		}
		if with := r.Names[g.HeldBy]; with != nil {
			texts[i] += ", with " + with.Kind + " " + with.Name
		}
	}
	return texts
}

func TestARestorePutsBackAllThatWasDestroyedOnceAndCanBeUndone(t *testing.T) {
	r := newRobbery(t)
	r.play(&api.Data{
		Currencies: gold(1), Items: []*api.Item{{Id: r.potions, Definition: "potion", Count: 2}},
		State:      &api.State{Progress: &api.Progress{Level: 1}, Pets: map[string]*api.Pet{"rat": {}}},
		Components: map[string]*api.Component{"curse": {Json: "1"}},
	}, r.sword, r.bag)
	robbed := r.awaitPoints(2)
	require.Len(t, r.differences(r.point, robbed), 8)

	dry := r.to(r.point)
	dry.DryRun = true
	plan := must(r.RestoreCharacter(r.ctx, dry))(t)
	require.Equal(t, []string{"99 gold", "1 sword", "1 bag", "8 potion", "1 gem"}, lines(plan.Returned))
	require.Empty(t, r.differences(robbed, 0))
	require.Empty(t, r.audit())

	done := r.restore(r.point)
	require.Equal(t, lines(plan.Returned), lines(done.Returned))
	require.Empty(t, r.differences(r.point, 0))
	require.EqualValues(t, 110, r.number(`SELECT sum(amount) FROM realm.ledger WHERE source_id = 0 AND reason = ?`,
		fmt.Sprintf("restore to point %d: ticket 7", r.point)))
	require.Equal(t, "99 gold, 1 sword, 1 bag, 8 potion, 1 gem", r.audit()[0].Details["returned"])

	require.Empty(t, r.restore(r.point).Returned)
	require.Len(t, r.restore(done.UndoPoint).Removed, 5)
	require.Empty(t, r.differences(robbed, 0))
}

func TestARestoreListsWhatLeftAndWhereItWent(t *testing.T) {
	r := newRobbery(t)
	fence, out, collected := r.stranger("Fence"), r.free, r.free+1
	r.transfer(give(r.bag, r.hero, r.thief), give(r.bag, r.thief, fence), pay(30, r.hero, r.thief),
		&api.Move{Move: &api.Move_Merge{Merge: &api.MergeStack{Item: r.potions, From: r.hero, Count: 4, Into: r.stash, To: r.thief}}},
		give(r.stash, r.thief, fence),
		send(&api.SendParcel{Parcel: out, Sender: r.hero, Recipient: r.thief, Label: "loot"}), give(r.sword, r.hero, out),
		send(&api.SendParcel{Parcel: collected, Sender: r.hero, Recipient: fence}), pay(20, r.hero, collected))
	r.transfer(collect(collected, fence))
	r.play(&api.Data{Currencies: gold(0)}, r.potions)

	require.ElementsMatch(t, []string{
		"30 gold to character Thief", "20 gold to character Fence", "1 sword to parcel loot, with parcel loot",
		"1 bag to character Thief, with character Fence", "1 gem to character Thief, with character Fence",
		"4 potion to character Thief, with character Fence",
	}, withheld(r.restore(r.point)))
	require.Equal(t, map[string]int64{"gold": 50, "potion": 6}, r.wealth(r.hero))
	require.Equal(t, map[string]int64{"gold": 20, "potion": 9, "bag": 1, "gem": 1}, r.wealth(fence))
}

func TestWhatAnErasedThiefTookIsNotBlamedOnWhoeverTheyLastGaveTo(t *testing.T) {
	r := newRobbery(t)
	r.transfer(pay(30, r.hero, r.thief), pay(30, r.thief, r.stranger("Fence")))
	r.transfer(give(r.stash, r.thief, r.stranger("Bystander")))
	must(r.EraseAccount(r.ctx, &adminapi.AccountRequest{Account: "owner-of-Thief"}))(t)
	require.Equal(t, r.thief, r.restore(r.point).Withheld[0].WentTo)
}

func TestWhatWasDestroyedOfAStackThatThenLeftComesBackAsANewOne(t *testing.T) {
	r := newRobbery(t)
	r.play(&api.Data{Items: []*api.Item{{Id: r.potions, Definition: "potion", Count: 6}}})
	r.transfer(give(r.potions, r.hero, r.thief), &api.Move{Move: &api.Move_Merge{Merge: &api.MergeStack{
		Item: r.potions, From: r.thief, Into: r.stash, To: r.thief,
	}}})
	done := r.restore(r.point)
	require.Equal(t, []string{"6 potion to character Thief, with character Thief"}, withheld(done))
	require.Equal(t, r.stash, done.Withheld[0].Stack)
	require.Empty(t, r.restore(r.point).Returned)
	require.EqualValues(t, 4, r.wealth(r.hero)["potion"])
}

func TestGainsStayUnlessDroppedAndGiftsStayEvenThen(t *testing.T) {
	r := newRobbery(t)
	r.transfer(give(r.stash, r.thief, r.hero))
	r.play(&api.Data{Currencies: gold(600), Items: []*api.Item{{Id: r.free, Definition: "axe", Count: 1, Slot: "hand"}}}, r.sword)
	done := r.restore(r.point)
	require.ElementsMatch(t, []string{"500 gold", "1 axe", "5 potion"}, lines(done.Kept))
	require.Contains(t, done.Returned[0].Note, "loose")

	drop := r.to(r.point)
	drop.DropGains = true
	done = must(r.RestoreCharacter(r.ctx, drop))(t)
	require.Equal(t, []string{"500 gold", "1 axe"}, lines(done.Removed))
	require.Equal(t, []string{"5 potion"}, lines(done.Kept))
	require.Equal(t, []string{"500 gold", "1 axe"}, lines(r.restore(done.UndoPoint).Returned))
}

func TestAnOwnerThatWasOnlineCannotOverwriteARestore(t *testing.T) {
	r := newRobbery(t)
	r.play(nil, r.sword)
	stale, request := r.claim(), r.to(r.point)
	stale.Removed, request.Takeover = &api.Removed{Items: []int64{r.sword}}, &adminapi.Takeover{Wait: durationpb.New(0)}
	require.Equal(t, api.Code_CLAIMED, codeOf(r.RestoreCharacter(r.ctx, request)))
	require.Zero(t, r.wealth(r.hero)["sword"])
	require.ElementsMatch(t, []string{"point", "reason", "refusal"}, slices.Collect(maps.Keys(r.audit()[0].Details)), "nothing was returned")

	request.Takeover.Force = true
	must(r.RestoreCharacter(r.ctx, request))(t)
	require.Equal(t, api.Code_CLAIM_LOST, codeOf(r.game.Save(r.ctx, stale)))
	require.Empty(t, r.differences(r.point, 0))
}

func TestARestoreLeavesTheRecordOfARewardThatItDoesNotTakeBack(t *testing.T) {
	r := newRobbery(t)
	r.play(&api.Data{Components: map[string]*api.Component{"diary": {Json: "{}"}}})
	r.transfer(&api.Move{Move: &api.Move_PutComponent{PutComponent: &api.PutComponent{Key: r.hero, Name: "lockout", Component: &api.Component{Json: "1"}}}})
	r.restore(r.point)
	require.Equal(t, []string{"lockout"}, must(repo.Scan[[]string](r.ctx, r.db, `SELECT name FROM realm.components WHERE key_id = ?`, r.hero))(t))
}

func TestExpiredMailLeavesNoReasonAndIsAnOperationOfItsOwn(t *testing.T) {
	r := newRobbery(t)
	var moves []*api.Move
	for _, parcel := range []int64{r.free, r.free + 1} {
		moves = append(moves,
			&api.Move{Move: &api.Move_SendParcel{SendParcel: &api.SendParcel{Parcel: parcel, Recipient: r.hero, ExpiresIn: durationpb.New(time.Second)}}},
			&api.Move{Move: &api.Move_Mint{Mint: &api.Mint{To: parcel, Reason: "for hero@example.com", What: &api.Mint_Money{Money: &api.Money{Currency: "gold", Amount: 1}}}}})
	}
	r.transfer(moves...)
	count := func(query string) int { return must(repo.Scan[int](r.ctx, r.db, query))(t) }
	require.Eventually(t, func() bool {
		return count(`SELECT count(DISTINCT operation) FROM realm.ledger WHERE reason = 'mail expired'`) == 2
	}, time.Minute, 50*time.Millisecond)
	require.Zero(t, count(`SELECT count(*) FROM realm.ledger WHERE reason LIKE '%@%'`))
}

func TestARestoreNamesWhoTookMailedMoneyPieceByPiece(t *testing.T) {
	r := newRobbery(t)
	r.transfer(
		&api.Move{Move: &api.Move_SendParcel{SendParcel: &api.SendParcel{Parcel: r.free, Sender: r.hero, Recipient: r.thief}}},
		&api.Move{Move: &api.Move_Pay{Pay: &api.Pay{From: r.hero, To: r.free, Currency: "gold", Amount: 30}}},
		&api.Move{Move: &api.Move_Item{Item: &api.MoveItem{Item: r.sword, From: r.hero, To: &api.Place{Key: r.free}}}})
	r.transfer(&api.Move{Move: &api.Move_TakeAttachment{TakeAttachment: &api.TakeAttachment{Parcel: r.free, By: r.thief, Item: r.sword}}})
	r.transfer(&api.Move{Move: &api.Move_CollectParcel{CollectParcel: &api.CollectParcel{Parcel: r.free, By: r.thief}}})
	withheld := r.restore(r.point).Withheld
	require.Len(t, withheld, 2)
	require.Equal(t, []int64{r.thief, r.thief}, []int64{withheld[0].WentTo, withheld[1].WentTo})
}

func TestADryRunIsRefusedAsTheRestoreWouldBe(t *testing.T) {
	r := newRobbery(t)
	full := gold(0)
	for i := range api.MaxCurrencies {
		full[fmt.Sprint("token", i)] = 1
	}
	r.play(&api.Data{Currencies: full})
	request := r.to(r.point)
	for _, request.DryRun = range []bool{true, false} {
		require.Equal(t, api.Code_TOO_LARGE, codeOf(r.RestoreCharacter(r.ctx, request)))
	}
}

func TestADryRunLeavesAnOnlineCharacterAlone(t *testing.T) {
	r := newRobbery(t)
	r.play(nil, r.sword)
	save, request := r.claim(), r.to(r.point)
	request.DryRun = true
	require.Equal(t, []string{"1 sword"}, lines(must(r.RestoreCharacter(r.ctx, request))(t).Returned))
	require.Empty(t, r.notices())
	must(r.game.Save(r.ctx, save))(t)
	require.Zero(t, r.wealth(r.hero)["sword"])
}

func TestARestoreNeedsAReasonAndAPointOfThatCharacter(t *testing.T) {
	r := newRobbery(t)
	require.Equal(t, api.Code_INVALID, codeOf(r.RestoreCharacter(r.ctx, &adminapi.RestoreCharacterRequest{Character: "hero", Point: r.point})))
	theft := r.to(r.point)
	theft.Character = "thief"
	require.Equal(t, api.Code_NOT_FOUND, codeOf(r.RestoreCharacter(r.ctx, theft)))
}

func TestAPointOlderThanTheLedgerIsRefused(t *testing.T) {
	r := newRobbery(t, func(c *config.Config) { c.Persistence.LedgerRetention = time.Hour })
	r.sql(`UPDATE realm.points SET at = at - interval '61 minutes' WHERE NOT bystander(character_id)`)
	require.False(t, r.points()[0].Restorable)
	require.Equal(t, api.Code_EXPIRED, codeOf(r.RestoreCharacter(r.ctx, r.to(r.point))))
}

func TestAPointBeforeAPrunedStretchIsRefusedWhateverTheRetentionIsNow(t *testing.T) {
	r := newRobbery(t, servertest.Alone(t))
	r.transfer(pay(100, r.hero, r.thief))
	require.True(t, r.points()[0].Restorable)
	require.Equal(t, 2, must(history.PruneLedger(r.ctx, r.db, time.Nanosecond, 10))(t))
	require.Equal(t, api.Code_EXPIRED, codeOf(r.RestoreCharacter(r.ctx, r.to(r.point))))
}
