package rules

import (
	"github.com/nexus/nexus/api"
	"github.com/nexus/nexus/models/realm"
)

// openVault makes a key if it is a vault that has never been used. One that exists needs no look at its
// account, since erasing an account removes its vault, and does so again until no request can still have seen it.
func (w *Workspace) openVault(id int64) *api.Refusal {
	account := api.VaultOwner(id)
	if account == 0 || w.Key(id) != nil || w.Locked[id] {
		return nil
	}
	if w.account(account) == nil {
		return noAccount(account)
	}
	w.addKey(id, realm.KindVault)
	return nil
}
