package reports

import (
	"context"

	"gorm.io/gorm"

	"github.com/nexus/nexus/api"
	adminapi "github.com/nexus/nexus/api/admin"
	realmmodel "github.com/nexus/nexus/models/realm"
	"github.com/nexus/nexus/repo"
	"github.com/nexus/nexus/repo/page"
	"github.com/nexus/nexus/repo/realm"
)

// A Parcel is what a listing shows of one.
type Parcel struct {
	realmmodel.Parcel
	Items int64
}

// Summary converts the parcel.
func (p Parcel) Summary() *adminapi.ParcelSummary {
	return &adminapi.ParcelSummary{Id: p.ID, Parcel: realm.ParcelMessage(&p.Parcel), Items: p.Items}
}

// Parcels lists parcels in falling order of id: all, or those that wait for a character or may come back to it.
func Parcels(ctx context.Context, from repo.Reader, character int64, r page.Request) (page.Of[Parcel], error) {
	return repo.Read(ctx, from, func(db *gorm.DB) (page.Of[Parcel], error) {
		query := db.Table("realm.parcels AS p").Select("*, (SELECT item_count FROM realm.keys WHERE id = p.id) AS items")
		if character != 0 {
			query = query.Where("recipient_id = ? OR sender_id = ? AND expires_at IS NOT NULL", character, character)
		}
		return page.NewestFirst(query, r, "id", func(p Parcel) int64 { return p.ID })
	})
}

// Guilds lists guilds by name.
func Guilds(ctx context.Context, from repo.Reader, r page.Request) (page.Of[*adminapi.GuildSummary], error) {
	return repo.Read(ctx, from, func(db *gorm.DB) (page.Of[*adminapi.GuildSummary], error) {
		query := db.Table("realm.guilds AS g").Select(`id, name,
			(SELECT count(*) FROM realm.guild_members WHERE guild_id = g.id) AS members,
			(SELECT item_count FROM realm.keys WHERE id = g.id) AS items`)
		return page.ByName(query, r, "name", (*adminapi.GuildSummary).GetName)
	})
}

// FindGuild returns the id of the guild with a name.
func FindGuild(ctx context.Context, from repo.Reader, name string) (int64, error) {
	if refusal := api.CheckText("guild", name, api.MaxTextSize); refusal != nil {
		return 0, refusal
	}
	id, err := repo.Scan[int64](ctx, from, `SELECT id FROM realm.guilds WHERE name = ?`, name)
	if err == nil && id == 0 {
		err = api.Refuse(api.Code_NOT_FOUND, "guild", "there is no guild %q", name)
	}
	return id, err
}
