package realm

import (
	"github.com/jackc/pgx/v5"

	"github.com/nexus/nexus/api"
	"github.com/nexus/nexus/internal/rules"
	"github.com/nexus/nexus/models/realm"
	"github.com/nexus/nexus/repo/internal/bulk"
)

var (
	guilds  = bulk.Of[realm.Guild]()
	members = bulk.Of[realm.GuildMember]()
	plots   = bulk.Of[realm.Plot]()
)

func readGuildsAndPlots(batch *pgx.Batch, facts *rules.Facts) {
	readRows(batch, guilds, &facts.Guilds, "id", func(g *realm.Guild) int64 { return g.ID })
	readRows(batch, members, &facts.Members, "character_id", func(m *realm.GuildMember) int64 { return m.CharacterID })
	readValues(batch, &facts.GuildNames, `SELECT u.name, g.id FROM unnest($1::text[]) AS u (name)
		CROSS JOIN LATERAL (SELECT id FROM realm.guilds WHERE name = u.name LIMIT 1) AS g`)
	readValues(batch, &facts.GuildSizes, `SELECT guild_id, count(*) FROM realm.guild_members WHERE guild_id = ANY($1) GROUP BY guild_id`)

	readRows(batch, plots, &facts.Plots, "id", func(p *realm.Plot) int64 { return p.ID })
	readValues(batch, &facts.Addresses, `SELECT address, id FROM realm.plots WHERE address = ANY($1)`)
	readLists(batch, &facts.PlotsOf, `SELECT owner_id, id FROM realm.plots WHERE owner_id = ANY($1)`)
}

func writeGuildsAndPlots(batch *pgx.Batch, facts *rules.Facts) {
	writeChanges(batch, guilds, &facts.Guilds)
	writeChanges(batch, plots, &facts.Plots)
	// A member's row may just have gone with its old guild's, so an update might not find it.
	changes := rules.ChangesOf(&facts.Members)
	members.Delete(batch, changes.Deleted)
	members.Upsert(batch, append(changes.Added, changes.After...))
}

func (l *loader) loadGuilds(batch *pgx.Batch, ids []int64) {
	guilds.Select(batch, func(row *realm.Guild) {
		l.snapshots[row.ID].About = &api.Snapshot_Guild{Guild: &api.Guild{Name: row.Name, Members: map[int64]string{}}}
	}, `WHERE id = ANY($1)`, ids)
	members.Select(batch, func(row *realm.GuildMember) {
		l.snapshots[row.GuildID].GetGuild().Members[row.CharacterID] = row.Rank
	}, `WHERE guild_id = ANY($1)`, ids)
}

func listPlots(list *api.ListPlotsRequest) (string, []any) {
	switch {
	case list.Owner != 0:
		return page(plots.Name(), `owner_id = $3`, list.After, list.Limit, list.Owner)
	case list.Address != "":
		return `SELECT id FROM realm.plots WHERE address = $1`, []any{list.Address}
	}
	return page(plots.Name(), `true`, list.After, list.Limit)
}

func (l *loader) loadPlots(batch *pgx.Batch, ids []int64) {
	plots.Select(batch, func(row *realm.Plot) {
		l.snapshots[row.ID].About = &api.Snapshot_Plot{Plot: &api.Plot{Address: row.Address, Owner: row.OwnerID}}
	}, `WHERE id = ANY($1)`, ids)
}
