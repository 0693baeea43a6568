package reports

import (
	"context"

	"gorm.io/gorm"

	"github.com/nexus/nexus/api"
	adminapi "github.com/nexus/nexus/api/admin"
	"github.com/nexus/nexus/internal/rules"
	"github.com/nexus/nexus/models"
	"github.com/nexus/nexus/models/realm"
	"github.com/nexus/nexus/repo"
)

// Names says what each of these keys of the realm stands for. Those that do not exist are left out.
func Names(ctx context.Context, from repo.Reader, ids []int64) (map[int64]*adminapi.KeyName, error) {
	type name struct {
		ID         int64
		Kind, Name string
	}
	rows, err := repo.Scan[[]name](ctx, from, `
		SELECT id, kind, CASE kind
			WHEN 'guild' THEN (SELECT name COLLATE "C" FROM realm.guilds WHERE id = k.id)
			WHEN 'plot' THEN (SELECT address FROM realm.plots WHERE id = k.id)
			WHEN 'parcel' THEN (SELECT label FROM realm.parcels WHERE id = k.id)
			WHEN 'world' THEN (SELECT name FROM realm.worlds WHERE id = k.id)
			ELSE (SELECT name COLLATE "C" FROM realm.characters WHERE id = k.id) END AS name
		FROM realm.keys k WHERE id = ANY(?)`, models.Array[int64](ids))
	names := make(map[int64]*adminapi.KeyName, len(rows))
	for _, row := range rows {
		names[row.ID] = &adminapi.KeyName{Kind: row.Kind, Name: row.Name}
	}
	return names, err
}

// ClaimOn returns the claim on a key, or nil.
func ClaimOn(ctx context.Context, from repo.Reader, key int64) (*adminapi.ClaimSummary, error) {
	return repo.Read(ctx, from, func(db *gorm.DB) (*adminapi.ClaimSummary, error) {
		claim := new(adminapi.ClaimSummary)
		err := db.Raw(`
			SELECT k.host_id AS host, h.name AS host_name, (h.lapses_at > now()) IS NOT TRUE AS lapsed, k.epoch, k.version
			FROM realm.keys k LEFT JOIN realm.hosts h ON h.id = k.host_id WHERE k.id = ?`, key).Scan(claim).Error
		if claim.Host == 0 {
			return nil, err
		}
		return claim, err
	})
}

// Item reads an item, and who holds it.
func Item(ctx context.Context, from repo.Reader, id int64) (*adminapi.ItemDetails, error) {
	item, err := repo.Scan[realm.Item](ctx, from, `SELECT * FROM realm.items WHERE id = ?`, id)
	if err == nil && item.ID == 0 {
		err = api.Refuse(api.Code_NOT_FOUND, "item", "there is no item %d", id)
	}
	return &adminapi.ItemDetails{Item: rules.FillItem(new(api.Item), &item), Holder: item.HolderID}, err
}
