package state

import (
	"github.com/jackc/pgx/v5"
	"google.golang.org/protobuf/types/known/timestamppb"
	"gorm.io/gorm"

	"github.com/nexus/nexus/api"
	"github.com/nexus/nexus/models/realm"
	"github.com/nexus/nexus/repo"
	"github.com/nexus/nexus/repo/bulk"
	"github.com/nexus/nexus/repo/state/rules"
)

var characters = bulk.Of[realm.Character]()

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

// writeCharacters inserts the created ones, and updates the others with one statement for each set of dirty parts.
func writeCharacters(batch *pgx.Batch, created []*realm.Character, dirt []rules.Dirt) {
	isNew := make(map[int64]*realm.Character, len(created))
	for _, row := range created {
		isNew[row.ID] = row
	}
	updates := map[partSet][]*realm.Character{}
	for _, d := range dirt {
		state := d.Data.GetState()
		if state == nil {
			continue
		}
		row, inserted := isNew[d.Key]
		if !inserted {
			row = &realm.Character{ID: d.Key}
		}
		var dirty partSet
		for i, part := range parts {
			if part.write(row, state) {
				dirty |= 1 << i
			}
		}
		if !inserted && dirty != 0 {
			updates[dirty] = append(updates[dirty], row)
		}
	}
	characters.Insert(batch, created)
	for dirty, rows := range updates {
		dirty.table().Update(batch, rows)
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
	each(batch, `SELECT DISTINCT recipient_id FROM realm.parcels WHERE recipient_id = ANY($1) AND status <> $2`,
		[]any{ids, string(realm.ParcelOffered)}, []any{&id}, func() { l.snapshots[id].GetCharacter().ParcelsWaiting = true })
}

// Rename renames a character, online or not. No save carries a name, so none can undo it.
func (u *Unit) Rename(character int64, name string) *api.Refusal {
	name, refusal := u.store.names.Clean(name)
	if refusal != nil {
		return refusal
	}
	if _, refusal := u.Find(character, realm.KindCharacter); refusal != nil {
		return refusal.In("character")
	}
	if refusal := u.TakeName(character, name); refusal != nil {
		return refusal
	}
	u.write(func(tx repo.Tx) error { return tx.Model(&realm.Character{ID: character}).Update("name", name).Error })
	return nil
}

// Delete frees an unclaimed character's name and slot, and keeps its data.
// It strands nothing: parcels are resolved, and a plot or a guild with no other member refuses it.
func (u *Unit) Delete(character int64) *api.Refusal {
	if refusal := u.FindFree(character, realm.KindCharacter); refusal != nil {
		return refusal.In("character")
	}
	var plotIDs, parcelIDs []int64
	u.fail(u.Tx.Model(&realm.Plot{}).Where("owner_id = ?", character).Limit(1).Pluck("id", &plotIDs).Error)
	if len(plotIDs) > 0 {
		return api.RefuseKey(api.Code_STILL_OWNS, plotIDs[0], "owns plot %d: give it away or delete it first", plotIDs[0]).In("character")
	}
	if guild := u.guildOf(character); guild != 0 {
		if refusal := u.checkMayLeave(guild, character); refusal != nil {
			return refusal
		}
	}
	u.fail(u.Tx.Model(&realm.Parcel{}).Where("recipient_id = ? OR (sender_id = ? AND expires_at IS NOT NULL)", character, character).
		Pluck("id", &parcelIDs).Error)
	if refusal := u.ResolveParcels(character, parcelIDs); refusal != nil {
		return refusal
	}
	u.SetKind(character, realm.KindDeleted)
	u.write(func(tx repo.Tx) error { return tx.Delete(&realm.GuildMember{CharacterID: character}).Error })
	u.write(func(tx repo.Tx) error {
		return tx.Model(&realm.Character{ID: character}).Update("deleted_at", gorm.Expr("now()")).Error
	})
	return nil
}
