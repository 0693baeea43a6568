// Package privacy exports and erases all that is stored about the holder of one account.
//
// An erasure has two parts, since accounts and a realm need not share a database. The first removes the
// account and leaves a record of that. The second removes what one realm holds, and is safe to repeat:
// every realm's nodes run it for each record, so it survives a crash and reaches sibling realms.
package privacy

import (
	"context"
	"slices"

	"gorm.io/gorm"

	"github.com/nexus/nexus/models"
	"github.com/nexus/nexus/repo"
	"github.com/nexus/nexus/repo/realm"
)

// OwnKeys are the keys of a realm that are one person's alone.
type OwnKeys struct {
	Characters models.Array[int64] // living and deleted
	Guilds     models.Array[int64] // that have no other member
	Plots      models.Array[int64] // that those own
}

func (k OwnKeys) all() models.Array[int64] { return slices.Concat(k.Characters, k.Guilds, k.Plots) }

// KeysOf reads an account's own keys.
func KeysOf(ctx context.Context, from repo.Reader, account int64) (OwnKeys, error) {
	return repo.Read(ctx, from, func(db *gorm.DB) (OwnKeys, error) {
		characters, err := charactersOf(db, account)
		if err != nil {
			return OwnKeys{}, err
		}
		return keysOf(db, characters)
	})
}

// charactersOf asks twice, since the living and the deleted each have an index.
func charactersOf(db *gorm.DB, account int64) (ids []int64, err error) {
	err = db.Raw(`SELECT id FROM realm.characters WHERE account_id = $1 AND deleted_at IS NULL
		UNION ALL SELECT id FROM realm.characters WHERE account_id = $1 AND deleted_at IS NOT NULL ORDER BY id`, account).Scan(&ids).Error
	return ids, err
}

func keysOf(db *gorm.DB, characters models.Array[int64]) (OwnKeys, error) {
	k := OwnKeys{Characters: characters}
	err := db.Raw(`
		SELECT guilds, ARRAY(SELECT id FROM realm.plots WHERE owner_id = ANY ($1 || guilds) ORDER BY id) AS plots
		FROM (SELECT ARRAY(
			SELECT DISTINCT guild_id FROM realm.guild_members AS m WHERE character_id = ANY ($1::bigint[])
			AND NOT EXISTS (SELECT FROM realm.guild_members WHERE guild_id = m.guild_id AND character_id <> ALL ($1)))) AS own (guilds)`,
		characters).Row().Scan(&k.Guilds, &k.Plots)
	return k, err
}

// parcelsOf returns the uncollected parcels that these characters sent, are to get or have the highest bid for.
func parcelsOf(db *gorm.DB, characters models.Array[int64]) (ids []int64, err error) {
	err = db.Raw(`SELECT id FROM realm.parcels WHERE recipient_id = ANY ($1) OR sender_id = ANY ($1) OR bidder_id = ANY ($1) ORDER BY id`, characters).Scan(&ids).Error
	return ids, err
}

// namesOf returns every name that these characters are known to have had, unless it is another's now.
func namesOf(db *gorm.DB, characters models.Array[int64]) (names []string, err error) {
	err = db.Raw(`
		SELECT name FROM (
			SELECT name COLLATE "C" FROM realm.characters WHERE id = ANY ($1)
			UNION SELECT name COLLATE "C" FROM realm.points WHERE character_id = ANY ($1)
			UNION SELECT target COLLATE "C" FROM ops.audit WHERE key_id = ANY ($1) AND key_id <> 0) AS had
		WHERE NOT EXISTS (SELECT FROM realm.characters WHERE name = had.name COLLATE realm.nocase AND deleted_at IS NULL AND id <> ALL ($1))`,
		characters).Scan(&names).Error
	return names, err
}

// movesOf selects the ledger's entries for some keys.
func movesOf(db *gorm.DB, keys models.Array[int64]) *gorm.DB {
	return db.Table("realm.ledger").Where("source_id = ANY (?) OR target_id = ANY (?)", keys, keys)
}

// People are those of one realm and its accounts database.
type People struct {
	db    *repo.DB
	store *realm.Store
}

// In returns a realm's people.
func In(db *repo.DB, store *realm.Store) People { return People{db, store} }

// databases returns the one or the two.
func (p People) databases() []*repo.DB { return slices.Compact([]*repo.DB{p.db, p.db.Accounts()}) }

// inTurn runs steps until one fails.
func inTurn(steps ...func() error) error {
	for _, step := range steps {
		if err := step(); err != nil {
			return err
		}
	}
	return nil
}
