package state

import (
	"cmp"
	"context"

	"github.com/jackc/pgx/v5"

	"github.com/nexus/nexus/api"
	"github.com/nexus/nexus/models/account"
	"github.com/nexus/nexus/models/realm"
	"github.com/nexus/nexus/repo"
	"github.com/nexus/nexus/repo/state/rules"
)

// Relocate moves a character that no host holds, so that no save can move it back.
func (u *Unit) Relocate(character int64, to *api.Position) *api.Refusal {
	data := &api.Data{State: &api.State{Position: to}}
	if refusal := cmp.Or(api.CheckLabel("position.zone", to.GetZone()), data.Validate()); refusal != nil {
		return refusal
	}
	if refusal := u.FindFree(character, realm.KindCharacter); refusal != nil {
		return refusal.In("character")
	}
	u.Dirt = append(u.Dirt, rules.Dirt{Key: character, Data: data})
	return nil
}

// Undelete brings a character back in a free slot, under a new name if one is given.
// It does not rejoin its guild, or get back the parcels that deleting it resolved.
func (u *Unit) Undelete(character int64, name string) *api.Refusal {
	key, refusal := u.Find(character, realm.KindDeleted)
	if refusal != nil {
		return refusal.In("character")
	}
	if name == "" {
		u.fail(u.Tx.Model(&realm.Character{}).Where("id = ?", character).Pluck("name", &name).Error)
	} else if name, refusal = u.store.names.Clean(name); refusal != nil {
		return refusal
	}
	if u.TakeName(character, name) != nil {
		return api.Refuse(api.Code_NAME_TAKEN, "name", "%q is another character's now: give this one a new name", name)
	}
	slot, refusal := u.TakeSlot(key.AccountID)
	if refusal != nil {
		return refusal
	}
	u.SetKind(character, realm.KindCharacter)
	u.write(func(tx repo.Tx) error {
		return tx.Model(&realm.Character{ID: character}).Select("Name", "Slot", "DeletedAt").Updates(realm.Character{Name: name, Slot: slot}).Error
	})
	return nil
}

// Snapshot reads a key as of one moment, or returns nil. It goes past the queue and takes no lock, so it can show a stuck key.
func (s *Store) Snapshot(ctx context.Context, id int64) (snapshot *api.Snapshot, err error) {
	err = s.db.Holding(id).Pipeline(ctx, repo.Reading, func(sender repo.Sender) (*pgx.Batch, error) {
		find, reads, loader := &pgx.Batch{}, &pgx.Batch{}, newLoader(whole)
		if api.IsAccount(id) {
			wallets.Select(find, func(wallet *account.Wallet) { snapshot = loader.add(walletKey(wallet)) }, `WHERE account_id = $1`, id)
		} else {
			keys.Select(find, func(key *realm.Key) { snapshot = loader.addCharacter(*key) }, `WHERE id = $1`, id)
		}
		err := sender.Send(find)
		loader.queue(reads)
		return reads, err
	})
	return snapshot, err
}
