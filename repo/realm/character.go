package realm

import (
	"github.com/jackc/pgx/v5"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/nexus/nexus/api"
	"github.com/nexus/nexus/internal/rules"
	"github.com/nexus/nexus/models/realm"
	"github.com/nexus/nexus/repo/internal/bulk"
)

var (
	characters = bulk.Of[realm.Character]()
	// identities are the columns that say who a character is, which no save changes.
	identities = characters.Only("AccountID", "Slot", "Name", "CreatedAt", "DeletedAt")
)

func readCharacters(batch *pgx.Batch, facts *rules.Facts) {
	readRows(batch, identities, &facts.Characters, "id", func(c *realm.Character) int64 { return c.ID })
	readValues(batch, &facts.Online, `SELECT online_account, id FROM realm.keys WHERE online_account = ANY($1)`)
	readLists(batch, &facts.UsedSlots, `SELECT account_id, slot FROM realm.characters
		WHERE account_id = ANY($1) AND deleted_at IS NULL ORDER BY account_id, slot`)
	readValues(batch, &facts.CharacterNames, findNames)
}

// Only the index on names gives this order. With = alone, a table without statistics is scanned through characters_slot.
const findNames = `SELECT u.name, c.id FROM unnest($1::text[]) AS u (name)
	CROSS JOIN LATERAL (SELECT id, name FROM realm.characters WHERE name >= u.name AND deleted_at IS NULL ORDER BY name LIMIT 1) AS c
	WHERE c.name = u.name`

// A partSet has a bit for each of parts.
type partSet uint16

func (set partSet) table() *bulk.Table[realm.Character] {
	var fields []string
	for i, part := range parts {
		if set&(1<<i) != 0 {
			fields = append(fields, part.field)
		}
	}
	return characters.Only(fields...)
}

// writeCharacters inserts the new ones whole, and updates the others with one statement for each set of changed parts.
func writeCharacters(batch *pgx.Batch, changes rules.Changes[realm.Character], partChanges []rules.PartChange) {
	// A unique index checks each row as it is written. So that two can swap names, both leave the index first.
	if len(changes.After) > 1 {
		ids := make([]int64, len(changes.After))
		for i, row := range changes.After {
			ids[i] = row.ID
		}
		batch.Queue(`UPDATE realm.characters SET deleted_at = now() WHERE id = ANY($1)`, ids)
	}
	identities.Update(batch, changes.After) // first, since it may free a name or a slot
	isNew := make(map[int64]*realm.Character, len(changes.Added))
	for _, row := range changes.Added {
		isNew[row.ID] = row
	}
	updates := map[partSet][]*realm.Character{}
	for _, d := range partChanges {
		state := d.Data.GetState()
		if state == nil {
			continue
		}
		row, inserted := isNew[d.Key]
		if !inserted {
			row = &realm.Character{ID: d.Key}
		}
		var changed partSet
		for i, part := range parts {
			if part.write(row, state) {
				changed |= 1 << i
			}
		}
		if !inserted && changed != 0 {
			updates[changed] = append(updates[changed], row)
		}
	}
	characters.Insert(batch, changes.Added)
	for changed, rows := range updates {
		changed.table().Update(batch, rows)
	}
}

func (l *loader) loadCharacters(batch *pgx.Batch, ids []int64) {
	characters.Select(batch, func(row *realm.Character) {
		snapshot := l.snapshots[row.ID]
		snapshot.About = &api.Snapshot_Character{Character: &api.Character{
			Account: row.AccountID, Name: row.Name, CreatedAt: timestamppb.New(row.CreatedAt),
		}}
		snapshot.Data.State = &api.State{}
		for _, part := range parts {
			part.load(snapshot.Data.State, row)
		}
	}, `WHERE id = ANY($1)`, ids)
	members.Select(batch, func(member *realm.GuildMember) {
		character := l.snapshots[member.CharacterID].GetCharacter()
		character.Guild, character.GuildRank = member.GuildID, member.Rank
	}, `WHERE character_id = ANY($1)`, ids)
	var id int64
	each(batch, `SELECT DISTINCT recipient_id FROM realm.parcels WHERE recipient_id = ANY($1) AND status IN ('SENT', 'SETTLED') AND `+inMailbox,
		[]any{ids}, []any{&id}, func() { l.snapshots[id].GetCharacter().ParcelsWaiting = true })
}
