package privacy

import (
	"github.com/nexus/nexus/models"

	"github.com/nexus/nexus/api"
	"github.com/nexus/nexus/internal/rules"
	"github.com/nexus/nexus/models/realm"
	"github.com/nexus/nexus/repo"
	"github.com/nexus/nexus/repo/internal/receipts"
)

// eraseCharacters relies on their locks: nothing can be sent or given to them, and they can join no guild.
func eraseCharacters(tx repo.Tx, w *rules.Workspace, characters models.Array[int64]) error {
	var guilds []int64
	if err := tx.Model(&realm.GuildMember{}).Where("character_id = ANY (?)", characters).Pluck("guild_id", &guilds).Error; err != nil {
		return err
	}
	w.Lock(guilds) // so that whoever else is a member stays one
	estate, err := estateOf(tx.DB, characters)
	if err != nil {
		return err
	}
	parcels, err := parcelsOf(tx.DB, characters)
	if err != nil {
		return err
	}
	keys := append(estate.keys(), w.DivideParcels(characters, parcels)...)
	w.Erase(keys, reason)
	return inTurn(
		func() error { return redactMoves(tx, keys) },
		func() error { return forgetCharacters(tx, characters) },
		func() error { return tx.Delete(&realm.SceneMember{}, "character_id = ANY (?)", characters).Error },
		func() error {
			return tx.Model(&realm.Notice{}).Where("key_id = ANY (?)", keys).Update("reason", reason).Error
		},
	)
}

// redactMoves blanks the text that moves of these locked keys left in the ledger and in receipts.
func redactMoves(tx repo.Tx, keys models.Array[int64]) error {
	// A grant's reason is filed under its parcel, which ended when it was collected.
	err := tx.Exec(`
		WITH sealed (keys) AS (SELECT $1::bigint[] || ARRAY(
			SELECT DISTINCT source_id FROM realm.ledger AS l WHERE target_id = ANY ($1) AND source_id >= $2
			AND NOT EXISTS (SELECT FROM realm.keys WHERE id = l.source_id)))
		UPDATE realm.ledger SET reason = '' WHERE reason <> ''
		AND (source_id = ANY ($1) OR target_id = ANY ((SELECT keys FROM sealed)::bigint[]))`, keys, api.FirstRealmID).Error
	if err != nil {
		return err
	}
	return receipts.Redact(tx, movesOf(tx.DB, keys).Distinct("operation"), keys)
}
