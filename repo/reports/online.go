package reports

import (
	"context"
	"strconv"

	"google.golang.org/protobuf/types/known/timestamppb"
	"gorm.io/gorm"

	"github.com/nexus/nexus/api"
	adminapi "github.com/nexus/nexus/api/admin"
	"github.com/nexus/nexus/models"
	"github.com/nexus/nexus/models/realm"
	"github.com/nexus/nexus/repo"
	"github.com/nexus/nexus/repo/page"
)

// A Player is a character that a live host claims.
type Player struct{ ID, AccountID int64 }

func players(db *gorm.DB) *gorm.DB {
	return db.Table("realm.keys AS k").Joins("JOIN realm.hosts h ON h.id = k.host_id AND h.lapses_at > now()").
		Where("k.host_id <> 0 AND NOT k.for_edit AND k.kind = ?", realm.KindCharacter)
}

// Players returns up to limit players with ids above after, in order.
func Players(ctx context.Context, from repo.Reader, after int64, limit int) ([]Player, error) {
	return repo.Read(ctx, from, func(db *gorm.DB) (found []Player, err error) {
		err = players(db).Select("k.id, k.account_id").Where("k.id > ?", after).Order("k.id").Limit(limit).Scan(&found).Error
		return found, err
	})
}

// PlayersOf returns the accounts' characters that are online.
func PlayersOf(ctx context.Context, from repo.Reader, accountIDs []int64) ([]Player, error) {
	return repo.Read(ctx, from, func(db *gorm.DB) (found []Player, err error) {
		err = players(db).Select("k.id, k.account_id").
			Where("k.id IN (SELECT id FROM realm.characters WHERE account_id = ANY(?) AND deleted_at IS NULL)", models.Array[int64](accountIDs)).Scan(&found).Error
		return found, err
	})
}

// CountOnline returns how many players are online, and how many hosts have not lapsed.
func CountOnline(ctx context.Context, from repo.Reader) (online, liveHosts int64, err error) {
	err = from.Read(ctx, func(db *gorm.DB) error {
		if err := players(db).Count(&online).Error; err != nil {
			return err
		}
		return db.Model(&realm.Host{}).Where("lapses_at > now()").Count(&liveHosts).Error
	})
	return online, liveHosts, err
}

// A Host is a game server that has not said goodbye.
type Host struct {
	realm.Host
	Lapsed bool
}

// Message converts the host.
func (h Host) Message() *adminapi.HostSummary {
	return &adminapi.HostSummary{
		Id: h.ID, Name: h.Name, Address: h.Address, Population: h.Population,
		StartedAt: timestamppb.New(h.StartedAt), Lapsed: h.Lapsed,
	}
}

// FindHost returns the one host, of those that have not ended, with this id or this name.
func FindHost(ctx context.Context, from repo.Reader, idOrName string) (Host, error) {
	if refusal := api.CheckLabel("host", idOrName); refusal != nil {
		return Host{}, refusal
	}
	id, ok := api.ParseReference(idOrName)
	if !ok {
		id, _ = strconv.ParseInt(idOrName, 10, 64) // A name gives 0, which no host has.
	}
	found, err := repo.Scan[[]Host](ctx, from, `SELECT *, lapses_at <= now() AS lapsed FROM realm.hosts
		WHERE NOT ended AND (id = ? OR name = ? COLLATE realm.nocase) LIMIT 2`, id, idOrName)
	switch {
	case err != nil:
		return Host{}, err
	case len(found) == 0:
		return Host{}, api.Refuse(api.Code_NOT_FOUND, "", "no host has the id or name %q, or it has ended", idOrName)
	case len(found) > 1:
		return Host{}, api.Refuse(api.Code_INVALID, "", "several hosts are named %q: give the id that `nexus host list` shows", idOrName)
	}
	return found[0], nil
}

// Hosts lists hosts by name.
func Hosts(ctx context.Context, from repo.Reader, r page.Request) (page.Of[Host], error) {
	return repo.Read(ctx, from, func(db *gorm.DB) (page.Of[Host], error) {
		query := db.Select("*, lapses_at <= now() AS lapsed").Where("NOT ended")
		return page.ByNameAndID(query, r, "name COLLATE realm.nocase", "id", func(h Host) (string, int64) { return h.Name, h.ID })
	})
}
