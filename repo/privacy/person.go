// Package privacy exports and erases all that is stored about the holder of one account.
//
// An erasure has two parts, since accounts and a realm need not share a database. The first removes the
// account and leaves a record of that. The second removes what one realm holds, and is safe to repeat:
// every realm's nodes run it for each record, so it survives a crash and reaches sibling realms.
package privacy

import (
	"slices"

	"github.com/nexus/nexus/repo"
	"github.com/nexus/nexus/repo/realm"
)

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
