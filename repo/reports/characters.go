// Package reports reads the realm for operators: characters, guilds, parcels, items, hosts, and who is online.
package reports

import (
	"context"
	"time"

	"google.golang.org/protobuf/types/known/timestamppb"
	"gorm.io/gorm"

	"github.com/nexus/nexus/api"
	adminapi "github.com/nexus/nexus/api/admin"
	"github.com/nexus/nexus/models/realm"
	"github.com/nexus/nexus/repo"
	"github.com/nexus/nexus/repo/page"
)

// A Character is what a listing shows of one.
type Character struct {
	ID, AccountID int64
	Name          string
	CreatedAt     time.Time
	DeletedAt     *time.Time
	Level         uint32
	realm.Position
	// Host names the host that claims it, unless that has lapsed.
	Host string
}

// Message converts the character.
func (c Character) Message() *adminapi.CharacterSummary {
	return &adminapi.CharacterSummary{
		Id: c.ID, Name: c.Name, Account: c.AccountID, Level: c.Level,
		Position: &api.Position{Zone: c.Zone, X: c.X, Y: c.Y, Z: c.Z, Facing: c.Facing},
		Online:   c.Host != "", Host: c.Host,
		CreatedAt: timestamppb.New(c.CreatedAt), DeletedAt: api.OptionalTime(c.DeletedAt),
	}
}

func characters(db *gorm.DB) *gorm.DB {
	return db.Table("realm.characters AS c").
		Select(`c.id, c.account_id, c.name, c.created_at, c.deleted_at, c.level, c.zone, c.x, c.y, c.z, c.facing,
			h.name AS host`).
		Joins("JOIN realm.keys k ON k.id = c.id LEFT JOIN realm.hosts h ON h.id = k.host_id AND h.lapses_at > now() AND NOT k.for_edit")
}

func livingOrDeleted(db *gorm.DB, deleted bool) *gorm.DB {
	if deleted {
		return characters(db).Where("c.deleted_at IS NOT NULL")
	}
	return characters(db).Where("c.deleted_at IS NULL")
}

// GetCharacter reads a character by id, deleted or not.
func GetCharacter(ctx context.Context, from repo.Reader, id int64) (Character, error) {
	return repo.Read(ctx, from, func(db *gorm.DB) (c Character, err error) {
		err = characters(db).Where("c.id = ?", id).Scan(&c).Error
		if err == nil && c.ID == 0 {
			err = api.Refuse(api.Code_NOT_FOUND, "character", "there is no character %d", id)
		}
		return c, err
	})
}

// FindCharacter reads a character by name, among the living or the deleted.
func FindCharacter(ctx context.Context, from repo.Reader, name string, deleted bool) (Character, error) {
	return repo.Read(ctx, from, func(db *gorm.DB) (Character, error) {
		if refusal := api.CheckText("character", name, api.MaxTextSize); refusal != nil {
			return Character{}, refusal
		}
		var found []Character
		err := livingOrDeleted(db, deleted).Where("c.name = ?", name).Limit(2).Scan(&found).Error
		switch {
		case err != nil:
			return Character{}, err
		case len(found) == 1:
			return found[0], nil
		case len(found) > 1:
			return Character{}, api.Refuse(api.Code_INVALID, "character",
				"several deleted characters were named %q: list them, and give one as id:N", name)
		case deleted:
			return Character{}, api.Refuse(api.Code_NOT_FOUND, "character", "there is no deleted character %q", name)
		}
		return Character{}, api.Refuse(api.Code_NOT_FOUND, "character", "there is no character %q", name)
	})
}

// Characters lists the living or the deleted characters by name: all, or one account's.
func Characters(ctx context.Context, from repo.Reader, accountID int64, deleted bool, r page.Request) (page.Of[Character], error) {
	return repo.Read(ctx, from, func(db *gorm.DB) (page.Of[Character], error) {
		query := livingOrDeleted(db, deleted)
		if accountID != 0 {
			query = query.Where("c.account_id = ?", accountID)
		}
		return page.ByNameAndID(query, r, "c.name", "c.id", func(c Character) (string, int64) { return c.Name, c.ID })
	})
}
