package admin

import (
	"context"
	"fmt"
	"strings"

	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/nexus/nexus/api"
	adminapi "github.com/nexus/nexus/api/admin"
	"github.com/nexus/nexus/internal/rules"
	"github.com/nexus/nexus/internal/rules/restore"
	"github.com/nexus/nexus/models/ops/action"
	"github.com/nexus/nexus/repo"
	"github.com/nexus/nexus/repo/history"
	"github.com/nexus/nexus/repo/page"
)

// ListPoints lists the points that are kept of a character, newest first.
func (c *Commands) ListPoints(ctx context.Context, r *adminapi.ListPointsRequest) (*adminapi.PointPage, error) {
	character, err := c.readCharacter(ctx, action.ListPoints, r.Character)
	if err != nil {
		return nil, err
	}
	found, err := c.store.History.List(ctx, c.db, character.ID, page.From(r.Page))
	return &adminapi.PointPage{Points: page.Map(found, history.Point.Message), Next: found.Next}, err
}

// ComparePoints lists what differs between two points of a character. Point 0 is the character as last saved.
func (c *Commands) ComparePoints(ctx context.Context, r *adminapi.ComparePointsRequest) (*adminapi.Comparison, error) {
	character, err := c.readCharacter(ctx, action.ComparePoints, r.Character)
	if err != nil {
		return nil, err
	}
	from, before, err := c.point(ctx, character.ID, r.From)
	if err != nil {
		return nil, err
	}
	to, after, err := c.point(ctx, character.ID, r.To)
	if err != nil {
		return nil, err
	}
	comparison := &adminapi.Comparison{From: from, To: to}
	if from.Name != to.Name {
		comparison.Differences = []*adminapi.Difference{{Subject: "name", Before: from.Name, After: to.Name}}
	}
	comparison.Differences = append(comparison.Differences, restore.Compare(before, after)...)
	return comparison, nil
}

func (c *Commands) point(ctx context.Context, character, id int64) (*adminapi.Point, *api.Data, error) {
	if id == 0 {
		now, err := c.snapshot(ctx, character)
		if err != nil {
			return nil, nil, err
		}
		return &adminapi.Point{
			Character: character, At: timestamppb.Now(), Cause: "last save", Name: now.GetCharacter().GetName(),
			Level: now.Data.State.GetProgress().GetLevel(), Items: int32(len(now.Data.Items)),
		}, now.Data, nil
	}
	point, err := c.store.History.Get(ctx, c.db, character, id)
	if err != nil {
		return nil, nil, err
	}
	data, err := point.Decode()
	return point.Message(), data, err
}

func (c *Commands) snapshot(ctx context.Context, character int64) (*api.Snapshot, error) {
	snapshot, err := c.store.Snapshot(ctx, character)
	if err == nil && snapshot == nil {
		err = api.Refuse(api.Code_NOT_FOUND, "character", "there is no character %d", character)
	}
	return snapshot, err
}

// maxReasonSize is small because each ledger entry of a repair repeats its reason.
const maxReasonSize = 512

// RestoreCharacter gives a character back what was destroyed since a point, once its host has let go of it.
// It never copies what has left the character. A dry run changes nothing, and kicks nobody.
func (c *Commands) RestoreCharacter(ctx context.Context, r *adminapi.RestoreCharacterRequest) (*adminapi.Restoration, error) {
	if r.DryRun {
		return c.previewRestore(ctx, r)
	}
	var done *adminapi.Restoration
	_, err := c.changeCharacter(ctx, action.RestoreCharacter, r.Character, false, func(a *attempt) error {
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

func (c *Commands) previewRestore(ctx context.Context, r *adminapi.RestoreCharacterRequest) (*adminapi.Restoration, error) {
	character, err := c.readCharacter(ctx, action.RestoreCharacter, r.Character)
	if err != nil {
		return nil, err
	}
	var preview *adminapi.Restoration
	err = c.store.DryRun(ctx, func(tx repo.Tx, w *rules.Workspace) (err error) {
		w.Evict(character.ID, "") // as if its host had let go
		preview, err = c.restore(ctx, tx, w, character.ID, r)
		return err
	})
	if err != nil {
		return nil, err
	}
	preview.DryRun = true
	return preview, nil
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
