package privacy

import (
	"context"
	"slices"

	"github.com/nexus/nexus/api"
	"github.com/nexus/nexus/internal/rules"
	"github.com/nexus/nexus/models"
	"github.com/nexus/nexus/models/account"
	"github.com/nexus/nexus/models/realm"
	"github.com/nexus/nexus/repo"
	"github.com/nexus/nexus/repo/internal/receipts"
	realmrepo "github.com/nexus/nexus/repo/realm"
)

// reason is what the ledger says of the burns, and what a host is told of a claim that it has lost.
const reason = "the account was erased"

// An Erasure is the record of one, with the account's logins while they are still in memory.
type Erasure struct {
	account.Erasure
	logins []string
}

// EraseAccount is the first part, in a transaction of the accounts database that holds the account.
func (p People) EraseAccount(tx repo.Tx, held account.Account) (Erasure, error) {
	erasure := Erasure{logins: loginsOf(held)}
	err := inTurn(
		func() error { return p.removeAccount(tx, held.ID) },
		func() error {
			return tx.Raw(`INSERT INTO account.erasures VALUES (?, clock_timestamp()) RETURNING *`, held.ID).Scan(&erasure.Erasure).Error
		},
		func() error { return forgetAccount(tx, erasure) },
	)
	return erasure, err
}

func loginsOf(a account.Account) []string {
	return slices.DeleteFunc([]string{a.Username, a.Email}, func(login string) bool { return login == "" })
}

func (p People) removeAccount(tx repo.Tx, id int64) error {
	return inTurn(
		func() error { // The wallet's lock comes first, so that no purchase is stored after the others are removed.
			return p.store.Within(tx, func(w *rules.Workspace) error {
				w.Erase([]int64{id}, reason)
				return redactMoves(tx, models.Array[int64]{id})
			})
		},
		func() error { return tx.Delete(&account.Purchase{}, "account_id = ?", id).Error },
		func() error { return tx.Delete(&account.Account{ID: id}).Error },
	)
}

// EraseFromRealm is the second part. It waits for no host: what one has not saved would be erased anyway.
//
// An accounts database may have begun as a copy of a realm's. Each then keeps a stale half of the other, so both are searched for both.
func (p People) EraseFromRealm(ctx context.Context, erasure Erasure) error {
	for _, db := range p.databases() {
		if err := db.Transact(ctx, func(tx repo.Tx) error { return p.eraseRest(tx, erasure) }); err != nil {
			return err
		}
	}
	return nil
}

func (p People) eraseRest(tx repo.Tx, erasure Erasure) error {
	var stale account.Account
	err := tx.Find(&stale, `id = ? AND (SELECT count(DISTINCT value) FROM realm.counters WHERE name IN (?, ?)) = 1`,
		erasure.AccountID, realm.Identity, realm.AccountsIdentity).Error
	if err == nil && stale.ID != 0 {
		erasure.logins, err = loginsOf(stale), p.removeAccount(tx, stale.ID)
	}
	if err != nil {
		return err
	}
	characters, err := charactersOf(tx.DB, erasure.AccountID)
	if err == nil && len(characters) > 0 {
		err = p.store.Within(tx, func(w *rules.Workspace) error { return eraseCharacters(tx, w, w.Lock(characters)) })
	}
	if err == nil {
		err = p.store.Within(tx, func(w *rules.Workspace) error {
			return eraseKeys(tx, w, w.Lock([]int64{api.VaultKey(erasure.AccountID)}))
		})
	}
	if err != nil {
		return err
	}
	return forgetAccount(tx, erasure)
}

// eraseCharacters needs the characters locked, so that nothing can be sent or given to them, and they can join no guild.
func eraseCharacters(tx repo.Tx, w *rules.Workspace, characters models.Array[int64]) error {
	var guilds []int64
	if err := tx.Model(&realm.GuildMember{}).Where("character_id = ANY (?)", characters).Pluck("guild_id", &guilds).Error; err != nil {
		return err
	}
	w.Lock(guilds) // so that whoever else is a member stays one
	own, err := keysOf(tx.DB, characters)
	if err != nil {
		return err
	}
	parcels, err := parcelsOf(tx.DB, characters)
	if err != nil {
		return err
	}
	parcels, refusal := w.DivideParcels(characters, parcels, reason)
	if refusal != nil {
		return refusal
	}
	keys := append(own.all(), parcels...)
	return inTurn(
		func() error { return eraseKeys(tx, w, keys) },
		func() error { return forgetCharacters(tx, characters) },
		func() error { return realmrepo.EraseMessages(tx, keys) },
		func() error { return tx.Delete(&realm.SceneMember{}, "character_id = ANY (?)", characters).Error },
	)
}

// eraseKeys ends locked keys of the realm, and blanks the text that they left behind.
func eraseKeys(tx repo.Tx, w *rules.Workspace, keys models.Array[int64]) error {
	if len(keys) == 0 {
		return nil
	}
	w.Erase(keys, reason)
	if err := redactMoves(tx, keys); err != nil {
		return err
	}
	return tx.Model(&realm.Notice{}).Where("key_id = ANY (?)", keys).Update("reason", reason).Error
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
