package reports

import (
	"gorm.io/gorm"

	"github.com/nexus/nexus/api"
	adminapi "github.com/nexus/nexus/api/admin"
	"github.com/nexus/nexus/models/realm"
	"github.com/nexus/nexus/repo/page"
)

// Guilds lists guilds by name.
func Guilds(db *gorm.DB, r page.Request) (page.Of[*adminapi.GuildSummary], error) {
	query := db.Table("realm.guilds AS g").Select(`id, name,
		(SELECT count(*) FROM realm.guild_members WHERE guild_id = g.id) AS members,
		(SELECT item_count FROM realm.keys WHERE id = g.id) AS items`)
	return page.ByName(query, r, "name", (*adminapi.GuildSummary).GetName)
}

// FindGuild returns the id of the guild with a name.
func FindGuild(db *gorm.DB, name string) (int64, error) {
	if refusal := api.CheckText("guild", name, api.MaxTextSize); refusal != nil {
		return 0, refusal
	}
	var guild realm.Guild
	err := db.Find(&guild, "name = ?", name).Error
	if err == nil && guild.ID == 0 {
		err = api.Refuse(api.Code_NOT_FOUND, "guild", "there is no guild %q", name)
	}
	return guild.ID, err
}
