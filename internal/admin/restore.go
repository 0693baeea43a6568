package admin

import (
	"context"
	"fmt"
	"strings"

	adminapi "github.com/nexus/nexus/api/admin"
	"github.com/nexus/nexus/internal/rules"
	"github.com/nexus/nexus/repo"
)

const (
	restoreAction = "character.restore"
	// maxReasonSize is small because each ledger entry of a repair repeats its reason.
	maxReasonSize = 512
)

// RestoreCharacter gives a character back what was destroyed since a point, once its host has let go of it.
// It never copies what has left the character. A dry run changes nothing, and kicks nobody.
func (c *Commands) RestoreCharacter(ctx context.Context, r *adminapi.RestoreCharacterRequest) (*adminapi.Restoration, error) {
	if r.DryRun {
		return c.rehearseRestore(ctx, r)
	}
	var done *adminapi.Restoration
	_, err := c.changeCharacter(ctx, restoreAction, r.Character, false, func(a *attempt) error {
		a.Details["point"], a.Details["reason"] = fmt.Sprint(r.Point), r.Reason
		if err := requireReason(r.Reason, maxReasonSize); err != nil {
			return err
		}
		return c.takeOver(ctx, a, r.Takeover, "an operator is restoring this character", c.afterHistoryPoint(a, func(tx repo.Tx, w *rules.Workspace) (err error) {
			if done, err = c.restore(ctx, tx, w, a.KeyID, r); err != nil {
				return err
			}
			done.UndoPoint, a.Details["undo point"] = a.historyPoint, fmt.Sprint(a.historyPoint)
			a.Details["returned"], a.Details["withheld"], a.Details["removed"] = listGoods(done.Returned), listGoods(done.Withheld), listGoods(done.Removed)
			return nil
		}))
	})
	if err != nil {
		return nil, err
	}
	return done, nil
}

func (c *Commands) rehearseRestore(ctx context.Context, r *adminapi.RestoreCharacterRequest) (*adminapi.Restoration, error) {
	character, err := c.readCharacter(ctx, restoreAction, r.Character)
	if err != nil {
		return nil, err
	}
	var rehearsed *adminapi.Restoration
	err = c.store.DryRun(ctx, func(tx repo.Tx, w *rules.Workspace) (err error) {
		w.Evict(character.ID, "") // as if its host had let go
		rehearsed, err = c.restore(ctx, tx, w, character.ID, r)
		return err
	})
	if err != nil {
		return nil, err
	}
	rehearsed.DryRun = true
	return rehearsed, nil
}

func (c *Commands) restore(ctx context.Context, tx repo.Tx, w *rules.Workspace, character int64, r *adminapi.RestoreCharacterRequest) (*adminapi.Restoration, error) {
	restoration, err := c.store.History.Restore(tx, w, character, r.Point, r.DropGains, r.Reason)
	if err != nil {
		return nil, err
	}
	var mentioned []int64
	for _, goods := range restoration.Withheld {
		mentioned = append(mentioned, goods.WentTo, goods.HeldBy)
	}
	restoration.Names, err = nameKeys(ctx, tx, mentioned...)
	return restoration, err
}

func listGoods(goods []*adminapi.Goods) string {
	texts := make([]string, len(goods))
	for i, g := range goods {
		texts[i] = fmt.Sprint(g.Amount, " ", g.Asset)
	}
	return strings.Join(texts, ", ")
}
