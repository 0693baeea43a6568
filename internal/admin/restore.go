package admin

import (
	"context"
	"fmt"
	"strings"

	"github.com/nexus/nexus/api"
	"github.com/nexus/nexus/repo/state"
	"github.com/nexus/nexus/repo/state/restore"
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
		if err := checkReason(r.Reason); err != nil {
			return err
		}
		return c.takeOver(ctx, a, r.Takeover, "an operator is restoring this character", func(u *state.Unit) error {
			plan, err := planRestore(u, a.KeyID, r)
			if err != nil {
				return err
			}
			done, plan.UndoPoint = plan.Restoration, a.before
			a.Details["undo point"] = fmt.Sprint(a.before)
			for name, goods := range map[string][]*api.Goods{"returned": plan.Returned, "withheld": plan.Withheld, "removed": plan.Removed} {
				a.Details[name] = inventory(goods)
			}
			return u.Mend(a.KeyID, plan.Change, restore.Reason(r.Point, r.Reason)).Err()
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
	var plan *restore.Plan
	err = c.store.Rehearse(ctx, func(u *state.Unit) (err error) {
		plan, err = planRestore(u, character.ID, r)
		return err
	})
	if err != nil {
		return nil, err
	}
	plan.DryRun = true
	return plan.Restoration, nil
}

func planRestore(u *state.Unit, character int64, r *api.RestoreCharacterRequest) (*restore.Plan, error) {
	plan, err := u.PlanRestore(character, r.Point, r.DropGains)
	if err != nil {
		return nil, err
	}
	var mentioned []int64
	for _, goods := range plan.Withheld {
		mentioned = append(mentioned, goods.WentTo, goods.HeldBy)
	}
	plan.Names, err = nameKeys(u.Tx.DB, mentioned...)
	return plan, err
}

func checkReason(reason string) error {
	if strings.TrimSpace(reason) == "" {
		return api.Refuse(api.Code_INVALID, "reason", "is required")
	}
	return api.CheckText("reason", reason, maxReasonSize).Err()
}

func inventory(goods []*api.Goods) string {
	texts := make([]string, len(goods))
	for i, g := range goods {
		texts[i] = fmt.Sprint(g.Amount, " ", g.Asset)
	}
	return strings.Join(texts, ", ")
}
