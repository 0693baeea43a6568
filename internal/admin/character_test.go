package admin_test

import (
	"fmt"
	"math"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"
	"google.golang.org/protobuf/types/known/durationpb"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/nexus/nexus/api"
	adminapi "github.com/nexus/nexus/api/admin"
	"github.com/nexus/nexus/config"
)

func toTown(wait time.Duration, force bool) *adminapi.RelocateCharacterRequest {
	return &adminapi.RelocateCharacterRequest{
		Character: "hero", Position: &api.Position{Zone: "town", X: 1},
		Takeover: &adminapi.Takeover{Wait: durationpb.New(wait), Force: force},
	}
}

func TestRelocatingAnOnlineCharacterKeepsItsUnsavedProgress(t *testing.T) {
	r := newRealm(t)
	last := r.claim()
	var command errgroup.Group
	command.Go(func() error {
		_, err := r.RelocateCharacter(r.ctx, toTown(patience, true))
		return err
	})
	r.awaitKick()
	must(r.game.Release(r.ctx, &api.ReleaseRequest{Save: last}))(t)
	require.NoError(t, command.Wait())
	require.Equal(t, "town", r.show().Position.Zone)
	require.EqualValues(t, 9, r.show().Level)
	require.Equal(t, map[string]string{"from": "abyss (0, 0, 0)", "to": "town (1, 0, 0)"}, r.audit()[0].Details)
}

func TestAHostThatIgnoresAKickKeepsItsClaimUnlessForced(t *testing.T) {
	r := newRealm(t)
	save := r.claim()
	require.Equal(t, api.Code_CLAIMED, codeOf(r.RelocateCharacter(r.ctx, toTown(0, false))))
	r.awaitKick()
	must(r.game.Save(r.ctx, save))(t)
	require.Equal(t, "abyss", r.show().Position.Zone)

	require.False(t, must(r.RelocateCharacter(r.ctx, toTown(0, true)))(t).Online)
	save.Version, save.Base = 2, 1
	require.Equal(t, api.Code_CLAIM_LOST, codeOf(r.game.Save(r.ctx, save)))
	require.Equal(t, "town", r.show().Position.Zone)
	require.Equal(t, "true", r.audit()[0].Details["forced"])
}

func TestNobodyIsKickedForAChangeThatIsRefused(t *testing.T) {
	r := newRealm(t)
	r.claim()
	nowhere := toTown(0, true)
	nowhere.Position.X = math.NaN()
	require.Equal(t, api.Code_INVALID, codeOf(r.RelocateCharacter(r.ctx, nowhere)))
	require.Empty(t, r.notices())
	require.True(t, r.show().Online)
}

func TestARenameSurvivesTheOwnersNextSave(t *testing.T) {
	r := newRealm(t)
	save := r.claim()
	must(r.SetCharacterName(r.ctx, &adminapi.SetCharacterNameRequest{Character: "hero", Name: "HERO"}))(t)
	must(r.game.Save(r.ctx, save))(t)
	require.Equal(t, "HERO", r.show().Name)
}

func TestUndeleteNeedsAFreeNameAndSlot(t *testing.T) {
	r := newRealm(t, func(c *config.Config) { c.Characters.Slots = 2 })
	must(r.game.Release(r.ctx, &api.ReleaseRequest{Save: r.claim()}))(t)
	must(r.RemoveCharacter(r.ctx, &adminapi.RemoveCharacterRequest{Character: "hero"}))(t)
	r.create("hero")
	r.create("Other")
	require.Equal(t, api.Code_NAME_TAKEN, codeOf(r.UndeleteCharacter(r.ctx, &adminapi.UndeleteCharacterRequest{Character: "hero"})))
	renamed := &adminapi.UndeleteCharacterRequest{Character: "hero", Name: "Veteran"}
	require.Equal(t, api.Code_NO_FREE_SLOT, codeOf(r.UndeleteCharacter(r.ctx, renamed)))

	must(r.RemoveCharacter(r.ctx, &adminapi.RemoveCharacterRequest{Character: "hero"}))(t)
	require.Equal(t, api.Code_INVALID, codeOf(r.UndeleteCharacter(r.ctx, renamed)), "two had that name")
	renamed.Character = fmt.Sprint("id:", r.hero)
	back := must(r.UndeleteCharacter(r.ctx, renamed))(t)
	require.Equal(t, "Veteran", back.Name)
	require.EqualValues(t, 9, back.Level)
	r.claim()
}

func TestUndeleteBringsBackTheCharactersOwnName(t *testing.T) {
	r := newRealm(t)
	r.create("Later")
	for _, name := range []string{"Hero", "Later"} {
		must(r.RemoveCharacter(r.ctx, &adminapi.RemoveCharacterRequest{Character: name}))(t)
	}
	require.Equal(t, "Hero", must(r.UndeleteCharacter(r.ctx, &adminapi.UndeleteCharacterRequest{Character: "hero"}))(t).Name)
}

func TestOfRacingUndeletesAndRenamesOneGetsTheName(t *testing.T) {
	r := newRealm(t)
	names := []string{"Hero", "Aa", "Bb", "Cc", "Dd", "Ee"}
	for _, name := range names[1:] {
		r.create(name)
	}
	for _, name := range names[:3] {
		must(r.RemoveCharacter(r.ctx, &adminapi.RemoveCharacterRequest{Character: name}))(t)
	}
	results := make(chan error)
	for i, name := range names {
		go func() {
			var err error
			if i < 3 {
				_, err = r.UndeleteCharacter(r.ctx, &adminapi.UndeleteCharacterRequest{Character: name, Name: "Prize"})
			} else {
				_, err = r.SetCharacterName(r.ctx, &adminapi.SetCharacterNameRequest{Character: name, Name: "PRIZE"})
			}
			results <- err
		}()
	}
	taken := 0
	for range names {
		if err := <-results; err != nil {
			require.Equal(t, api.Code_NAME_TAKEN, api.RefusalOf(err).GetCode(), "%v", err)
			taken++
		}
	}
	require.Equal(t, len(names)-1, taken)
}

func TestALockedAccountIsKickedOnceAndCannotClaim(t *testing.T) {
	r := newRealm(t)
	save := r.claim()
	must(r.LockAccount(r.ctx, &adminapi.AccountRequest{Account: "alice"}))(t)
	require.Len(t, r.notices(), 1)
	require.Equal(t, 1, must(r.BarredSweep()(r.ctx, 10))(t))
	require.Len(t, r.notices(), 1)

	must(r.game.Release(r.ctx, &api.ReleaseRequest{Save: save}))(t)
	require.Equal(t, api.Code_ACCOUNT_LOCKED, codeOf(r.game.Claim(r.ctx, &api.ClaimRequest{Host: r.host, Key: r.hero})))
	must(r.UnlockAccount(r.ctx, &adminapi.AccountRequest{Account: "alice"}))(t)
	r.claim()
}

func TestASuspensionThatStartsLaterKicksThen(t *testing.T) {
	r := newRealm(t)
	r.claim()
	must(r.SuspendAccount(r.ctx, &adminapi.SuspendAccountRequest{
		Account: "alice", Reason: "botting", StartsAt: timestamppb.New(time.Now().Add(time.Hour)),
		End: &adminapi.SuspendAccountRequest_Forever{Forever: true},
	}))(t)
	must(r.BarredSweep()(r.ctx, 10))(t)
	require.Empty(t, r.notices())
	r.sql(`UPDATE account.suspensions SET starts_at = now() WHERE NOT bystander(account_id)`)
	require.Contains(t, r.awaitKick().Reason, "botting")
}

func TestTheSweepReachesEveryPlayerInBoundedSteps(t *testing.T) {
	r := newRealm(t, func(c *config.Config) { c.Characters.OneOnline = false })
	for _, key := range []int64{r.hero, r.create("Aa"), r.create("Bb")} {
		must(r.game.Claim(r.ctx, &api.ClaimRequest{Host: r.host, Key: key}))(t)
	}
	require.NoError(t, r.node.Stop())
	r.sql(`UPDATE account.accounts SET locked_at = now() - interval '1 day' WHERE NOT bystander(id)`)
	step := r.BarredSweep()
	for _, want := range []struct{ checked, kicked int }{{2, 2}, {1, 3}, {2, 3}} {
		require.Equal(t, want.checked, must(step(r.ctx, 2))(t))
		var kicked int64
		require.NoError(t, r.db.Gorm(r.ctx).Table("realm.notices").Count(&kicked).Error)
		require.EqualValues(t, want.kicked, kicked)
	}
}

func TestOnlyNewBarsAreKickedWithoutARound(t *testing.T) {
	const suspendAll = `INSERT INTO account.suspensions (account_id, reason, imposed_by, starts_at) SELECT id, '', '', `
	for bar, kicks := range map[string]int64{
		`UPDATE account.accounts SET locked_at = now() WHERE NOT bystander(id)`:                    1,
		`UPDATE account.accounts SET locked_at = now() - interval '1 day' WHERE NOT bystander(id)`: 0,
		suspendAll + `now() FROM account.accounts WHERE NOT bystander(id)`:                         1,
		suspendAll + `now() + interval '1 day' FROM account.accounts WHERE NOT bystander(id)`:      0,
	} {
		t.Run(bar, func(t *testing.T) {
			r := newRealm(t)
			r.claim()
			require.NoError(t, r.node.Stop())
			r.sql(bar)
			require.NoError(t, r.KickNewlyBarred(r.ctx))
			var kicked int64
			require.NoError(t, r.db.Gorm(r.ctx).Table("realm.notices").Count(&kicked).Error)
			require.Equal(t, kicks, kicked)
		})
	}
}
