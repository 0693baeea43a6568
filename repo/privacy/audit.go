package privacy

import (
	"regexp"
	"slices"

	"github.com/nexus/nexus/api"
	"github.com/nexus/nexus/models"
	"github.com/nexus/nexus/models/ops"
	"github.com/nexus/nexus/models/ops/action"
	"github.com/nexus/nexus/repo"
	"github.com/nexus/nexus/repo/accounts"
)

// refusedForOwner matches the attempts to make something for the account @reference that failed, and so have no key.
const refusedForOwner = `action = ANY (@namingOwner) AND key_id = 0 AND details ->> 'account' = @reference`

// Anonymize takes the target's name and the details out of an entry, if the target was erased while the command waited for it.
func Anonymize(tx repo.Tx, entry ops.AuditEntry) (ops.AuditEntry, error) {
	if entry.KeyID == 0 || entry.Target == "" {
		return entry, nil
	}
	var exists bool
	err := tx.Raw(`SELECT EXISTS (SELECT FROM realm.keys WHERE id = $1) OR EXISTS (SELECT FROM account.accounts WHERE id = $1)`, entry.KeyID).Scan(&exists).Error
	if !exists {
		entry.Target, entry.Details = api.Reference(entry.KeyID), nil
	}
	return entry, err
}

// forgetAccount takes an account's logins out of one database's audit, and ends its sessions.
func forgetAccount(tx repo.Tx, erasure Erasure) error {
	id := erasure.AccountID
	// A sibling realm knows a login only if it was used at that realm's console.
	var used []string
	err := tx.Raw(`SELECT DISTINCT actor FROM ops.audit WHERE key_id = ? AND key_id <> 0 AND action = ANY (?) AND actor <> ?`,
		id, action.ActorsLogin.Actions(), api.Reference(id)).Scan(&used).Error
	if err != nil {
		return err
	}
	logins := slices.Concat(erasure.logins, used)
	values := map[string]any{
		"account": id, "reference": api.Reference(id), "logins": models.Array[string](logins), "namingOwner": action.Owner.Actions(),
		"until": erasure.At.Add(settlingTime), // after which a login may be a newcomer's
	}
	err = execAll(tx, values, `DELETE FROM ops.sessions WHERE account_id = @account`,
		`UPDATE ops.audit SET target = '', details = NULL WHERE `+refusedForOwner)
	if err == nil && len(logins) > 0 {
		err = execAll(tx, values,
			`UPDATE ops.audit SET actor = @reference WHERE actor = ANY (@logins) AND channel = 'console' AND at < @until`,
			`UPDATE account.suspensions SET imposed_by = @reference WHERE imposed_by = ANY (@logins)`)
	}
	if email := slices.IndexFunc(logins, accounts.IsEmail); err == nil && email >= 0 {
		// A name may be any word, so only an email is cut out of what was written of other people.
		values["email"] = `(?i)(?<![[:alnum:]._+-])` + regexp.QuoteMeta(logins[email]) + `(?!\.?[[:alnum:]-])`
		err = execAll(tx, values,
			`UPDATE ops.audit SET details['reason'] = to_jsonb(regexp_replace(details ->> 'reason', @email, @reference, 'g'))
				WHERE details ->> 'reason' ~ @email`,
			`UPDATE account.suspensions SET reason = regexp_replace(reason, @email, @reference, 'g') WHERE reason ~ @email`)
	}
	if err != nil {
		return err
	}
	return forget(tx, models.Array[int64]{id}, logins)
}

func forgetCharacters(tx repo.Tx, characters models.Array[int64]) error {
	names, err := namesOf(tx.DB, characters)
	if err != nil {
		return err
	}
	return forget(tx, characters, names)
}

// forget leaves who did what and when, but no name or detail, in the entries about some keys.
// An attempt that was turned away may have no key, or may have asked for one of the names for someone else.
func forget(tx repo.Tx, keys models.Array[int64], names models.Array[string]) error {
	values := map[string]any{"keys": keys, "names": names, "renaming": action.NewName.Actions()}
	err := execAll(tx, values, `UPDATE ops.audit SET target = 'id:' || key_id, details = NULL WHERE key_id = ANY (@keys) AND key_id <> 0`)
	if err != nil || len(names) == 0 {
		return err
	}
	return execAll(tx, values,
		`UPDATE ops.audit SET target = '', details = NULL WHERE target = ANY (@names) AND key_id = 0 AND outcome <> 'done'`,
		`UPDATE ops.audit SET details = NULL WHERE action = ANY (@renaming)
			AND outcome <> 'done' AND coalesce(details ->> 'to', details ->> 'as') COLLATE ops.nocase = ANY (@names)`)
}

func execAll(tx repo.Tx, values map[string]any, statements ...string) error {
	for _, statement := range statements {
		if err := tx.Exec(statement, values).Error; err != nil {
			return err
		}
	}
	return nil
}
