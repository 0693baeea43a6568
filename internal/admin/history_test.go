package admin_test

import (
	"math/rand/v2"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/types/known/durationpb"

	"github.com/nexus/nexus/api"
	adminapi "github.com/nexus/nexus/api/admin"
	"github.com/nexus/nexus/internal/testkit/servertest"
	"github.com/nexus/nexus/repo/history"
)

func TestNoLoginSaveOrLogoutWaitsForItsPoint(t *testing.T) {
	r := newRealm(t)
	blocker := r.db.Gorm(r.ctx).Begin()
	defer blocker.Rollback()
	require.NoError(t, blocker.Exec(`LOCK realm.points IN SHARE MODE`).Error)
	for amount := range int64(3) {
		r.play(&api.Data{Currencies: gold(amount + 1)})
	}
	require.Empty(t, r.points())

	require.NoError(t, blocker.Rollback().Error)
	r.awaitPoints(3)
	var amounts []int64
	for _, point := range r.points() {
		data := must(must(history.NewStore(r.db, nil, 0).Get(r.ctx, r.db, r.hero, point.Id))(t).Decode())(t)
		amounts = append(amounts, data.Currencies["gold"])
	}
	require.Equal(t, []int64{3, 2, 1}, amounts, "newest first")
}

func TestADryRunNeedsNoLockThatASaveTakes(t *testing.T) {
	r := newRobbery(t)
	r.play(nil, r.sword)
	saving := r.db.Gorm(r.ctx).Begin()
	defer saving.Rollback()
	require.NoError(t, saving.Exec(`SELECT FROM realm.keys WHERE id = ? FOR NO KEY UPDATE`, r.hero).Error)
	plan := must(r.RestoreCharacter(r.ctx, &adminapi.RestoreCharacterRequest{Character: "hero", Point: r.point, DryRun: true}))(t)
	require.Equal(t, []string{"1 sword"}, lines(plan.Returned))
}

func TestALoginKeepsTheStateOfALogoutWhosePointWasPruned(t *testing.T) {
	r := newRobbery(t, servertest.Alone(t))
	require.Zero(t, must(history.Prune(r.ctx, r.db, time.Hour, 10))(t))
	require.Zero(t, must(history.Prune(r.ctx, r.db, 0, 10))(t))
	require.Equal(t, 1, must(history.Prune(r.ctx, r.db, time.Nanosecond, 10))(t))

	save := r.claim()
	save.Data, save.Removed = nil, &api.Removed{Items: []int64{r.sword}}
	must(r.game.Save(r.ctx, save))(t)
	differences := r.differences(r.awaitPoints(1), 0)
	require.Len(t, differences, 1)
	require.Contains(t, differences[0].Before, "sword")
}

func TestADormantCharacterCanBeRestoredLongAfterAThiefWakesIt(t *testing.T) {
	r := newRobbery(t, servertest.Alone(t))
	r.sql(`UPDATE realm.points SET at = at - interval '29 days'`)
	r.play(nil, r.sword)
	r.awaitPoints(3)
	require.Equal(t, 1, must(history.Prune(r.ctx, r.db, 24*time.Hour, 10))(t))
	require.Equal(t, []string{"1 sword"}, lines(r.restore(r.points()[1].Id).Returned))
}

func TestAPointIsKeptBeforeAnOperatorsChangeAndNotForARefusedOne(t *testing.T) {
	r := newRealm(t)
	require.Equal(t, api.Code_INVALID, codeOf(r.SetCharacterName(r.ctx, &adminapi.SetCharacterNameRequest{Character: "hero", Name: ""})))
	must(r.SetCharacterName(r.ctx, &adminapi.SetCharacterNameRequest{Character: "hero", Name: "Heroine"}))(t)
	must(r.KickCharacter(r.ctx, &adminapi.KickCharacterRequest{Character: "heroine"}))(t)
	must(r.RelocateCharacter(r.ctx, &adminapi.RelocateCharacterRequest{Character: "heroine", Position: &api.Position{Zone: "town"}}))(t)
	must(r.RemoveCharacter(r.ctx, &adminapi.RemoveCharacterRequest{Character: "heroine"}))(t)
	must(r.UndeleteCharacter(r.ctx, &adminapi.UndeleteCharacterRequest{Character: "heroine", Name: "Hera"}))(t)
	var kept []string
	for _, point := range r.points() {
		kept = append(kept, point.Name+" "+point.Cause)
	}
	require.Equal(t, []string{
		"Heroine before character.undelete", "Heroine before character.delete", "Heroine before character.relocate", "Hero before character.rename",
	}, kept)
}

func TestWaitingForAHostDoesNotCopyTheCharacterAgainAndAgain(t *testing.T) {
	r := newRealm(t)
	r.claim()
	request := &adminapi.RemoveCharacterRequest{Character: "hero", Takeover: &adminapi.Takeover{Wait: durationpb.New(300 * time.Millisecond)}}
	require.Equal(t, api.Code_CLAIMED, codeOf(r.RemoveCharacter(r.ctx, request)))
	require.EqualValues(t, 1, r.number(`SELECT last_value - (SELECT max(id) FROM realm.points) FROM realm.points_id_seq`), "the one rehearsal's")
}

// Hero and Thief pass potions and gold about, Hero's saves destroy and restack them, and an operator restores any point.
func TestNoRunOfTradesAndRestoresAddsToTheWorld(t *testing.T) {
	r := newRobbery(t)
	random := rand.New(rand.NewPCG(9, 9))
	stackOf := func(key int64) *api.Item {
		var stacks []*api.Item
		for _, item := range r.load(key).Items {
			if item.Definition == "potion" {
				stacks = append(stacks, item)
			}
		}
		if len(stacks) == 0 {
			return nil
		}
		return stacks[random.IntN(len(stacks))]
	}
	var returned int
	for range 80 {
		from, to := r.hero, r.thief
		if random.IntN(3) == 0 {
			from, to = to, from
		}
		stack, other, purse := stackOf(from), stackOf(to), r.wealth(from)["gold"]
		switch step := random.IntN(7); {
		case step == 0 && stack != nil:
			r.transfer(give(stack.Id, from, to))
		case step == 1 && stack.GetCount() > 1:
			r.transfer(&api.Move{Move: &api.Move_Split{Split: &api.SplitStack{Item: stack.Id, From: from, Count: stack.Count / 2, To: &api.Place{Key: to}}}})
		case step == 2 && stack != nil && other != nil:
			r.transfer(&api.Move{Move: &api.Move_Merge{Merge: &api.MergeStack{Item: stack.Id, From: from, Count: 1, Into: other.Id, To: to}}})
		case step == 3 && purse > 0:
			r.transfer(pay(1+random.Int64N(purse), from, to))
		case step >= 4 && step < 6 && from == r.hero && stack != nil:
			r.free++
			r.play(&api.Data{Currencies: gold(purse / 2), Items: []*api.Item{{Id: r.free, Definition: "potion", Count: 1 + random.Int64N(stack.Count)}}}, stack.Id)
		case step == 6:
			points := r.points()
			returned += len(must(r.RestoreCharacter(r.ctx, r.to(points[random.IntN(len(points))].Id)))(t).Returned)
			hero, thief := r.wealth(r.hero), r.wealth(r.thief)
			require.LessOrEqual(t, hero["potion"]+thief["potion"], int64(15))
			require.LessOrEqual(t, hero["gold"]+thief["gold"], int64(100))
		}
	}
	require.Positive(t, returned)
	r.verify()
}
