package admin

import (
	"context"

	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/nexus/nexus/api"
	adminapi "github.com/nexus/nexus/api/admin"
	"github.com/nexus/nexus/internal/rules/restore"
	"github.com/nexus/nexus/models/account"
	"github.com/nexus/nexus/repo"
	"github.com/nexus/nexus/repo/history"
	"github.com/nexus/nexus/repo/page"
	"github.com/nexus/nexus/repo/reports"
)

// ListPoints lists the points that are kept of a character, newest first.
func (c *Commands) ListPoints(ctx context.Context, r *adminapi.ListPointsRequest) (*adminapi.PointPage, error) {
	return read(ctx, c, command{account.GameMaster, "character.history", r.Character}, func(db *repo.DB) (*adminapi.PointPage, error) {
		character, err := findCharacter(ctx, db, r.Character, false)
		if err != nil {
			return nil, err
		}
		found, err := c.store.History.List(ctx, db, character.ID, page.From(r.Page))
		return &adminapi.PointPage{Points: page.Map(found, history.Point.Message), Next: found.Next}, err
	})
}

// ComparePoints lists what differs between two points of a character. Point 0 is the character as last saved.
func (c *Commands) ComparePoints(ctx context.Context, r *adminapi.ComparePointsRequest) (*adminapi.Comparison, error) {
	character, err := c.readCharacter(ctx, "character.compare", r.Character)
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

func (c *Commands) readCharacter(ctx context.Context, action, target string) (*reports.Character, error) {
	return read(ctx, c, command{account.GameMaster, action, target}, func(db *repo.DB) (*reports.Character, error) {
		character, err := findCharacter(ctx, db, target, false)
		return &character, err
	})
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
