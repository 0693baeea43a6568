package admin

import (
	"context"
	"fmt"
	"strings"

	"github.com/nexus/nexus/api"
	"github.com/nexus/nexus/repo/state"
)

const (
	restoreAction = "character.restore"
	// maxReasonSize is small because each ledger entry of a repair repeats its reason.
	maxReasonSize = 512
)

// RestoreCharacter gives a character back what was destroyed since a point, once its host has let go of it.
// It never copies what has left the character. A dry run changes nothing, and kicks nobody.
func (c *Commands) RestoreCharacter(ctx context.Context, r *api.RestoreCharacterRequest) (*api.Restoration, error) {
	if r.DryRun {
		return c.rehearseRestore(ctx, r)
	}
	var done *api.Restoration
	_, err := c.changeCharacter(ctx, restoreAction, r.Character, false, func(a *attempt) error {
		a.Details["point"], a.Details["reason"] = fmt.Sprint(r.Point), r.Reason
		if err := requireReason(r.Reason, maxReasonSize); err != nil {
			return err
		}
		return c.takeOver(ctx, a, r.Takeover, "an operator is restoring this character", func(u *state.Unit) (err error) {
			before := u.Keep(a.KeyID, a.Action)
			if done, err = restoreIn(u, a.KeyID, r); err != nil {
				return err
			}
			done.UndoPoint, a.Details["undo point"] = before, fmt.Sprint(before)
			a.Details["returned"], a.Details["withheld"], a.Details["removed"] = listGoods(done.Returned), listGoods(done.Withheld), listGoods(done.Removed)
			return nil
		})
	})
	if err != nil {
		return nil, err
	}
	return done, nil
}

func (c *Commands) rehearseRestore(ctx context.Context, r *api.RestoreCharacterRequest) (*api.Restoration, error) {
	character, err := c.readCharacter(ctx, restoreAction, r.Character)
	if err != nil {
		return nil, err
	}
	var rehearsed *api.Restoration
	err = c.store.Rehearse(ctx, func(u *state.Unit) (err error) {
		u.Evict(character.ID, "") // as if its host had let go
		rehearsed, err = restoreIn(u, character.ID, r)
		return err
	})
	if err != nil {
		return nil, err
	}
	rehearsed.DryRun = true
	return rehearsed, nil
}

func restoreIn(u *state.Unit, character int64, r *api.RestoreCharacterRequest) (*api.Restoration, error) {
	restoration, err := u.Restore(character, r.Point, r.DropGains, r.Reason)
	if err != nil {
		return nil, err
	}
	var mentioned []int64
	for _, goods := range restoration.Withheld {
		mentioned = append(mentioned, goods.WentTo, goods.HeldBy)
	}
	restoration.Names, err = nameKeys(u.Tx.DB, mentioned...)
	return restoration, err
}

func listGoods(goods []*api.Goods) string {
	texts := make([]string, len(goods))
	for i, g := range goods {
		texts[i] = fmt.Sprint(g.Amount, " ", g.Asset)
	}
	return strings.Join(texts, ", ")
}
