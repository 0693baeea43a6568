package reports

import (
	"gorm.io/gorm"

	adminapi "github.com/nexus/nexus/api/admin"
	realmmodel "github.com/nexus/nexus/models/realm"
	"github.com/nexus/nexus/repo/page"
	"github.com/nexus/nexus/repo/realm"
)

// A Parcel is a line of the parcels' listing.
type Parcel struct {
	realmmodel.Parcel
	Items int64
}

// Summary converts the line.
func (p Parcel) Summary() *adminapi.ParcelSummary {
	return &adminapi.ParcelSummary{Id: p.ID, Parcel: realm.ParcelMessage(&p.Parcel), Items: p.Items}
}

// Parcels lists parcels in falling order of id: all, or those that wait for a character or may come back to it.
func Parcels(db *gorm.DB, character int64, r page.Request) (page.Of[Parcel], error) {
	query := db.Table("realm.parcels AS p").Select("*, (SELECT item_count FROM realm.keys WHERE id = p.id) AS items")
	if character != 0 {
		query = query.Where("recipient_id = ? OR sender_id = ? AND expires_at IS NOT NULL", character, character)
	}
	return page.NewestFirst(query, r, "id", func(p Parcel) int64 { return p.ID })
}
