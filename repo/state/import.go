package state

import (
	"cmp"
	"maps"
	"slices"

	"github.com/google/uuid"
	"gorm.io/gorm/clause"

	"github.com/nexus/nexus/api"
	"github.com/nexus/nexus/models/realm"
	"github.com/nexus/nexus/repo/state/rules"
)

// Import creates a character from the file with an id, unless the realm has had that file, and returns its key.
// Its items get fresh ids, and they and its currencies are minted with a reason.
func (u *Unit) Import(file uuid.UUID, create *api.CreateCharacterRequest, reason string) (int64, *api.Refusal) {
	name, refusal := u.store.names.Clean(create.Name)
	if refusal := cmp.Or(refusal, create.Data.Validate().In("file.data")); refusal != nil {
		return 0, refusal
	}
	mints, refusal := u.mintsOf(create.Data)
	if refusal != nil {
		return 0, refusal.In("file.data")
	}
	// This comes first, and waits for a racing import, so that a repeat is not told that its name is taken.
	record := &realm.Import{ID: file, At: u.Tx.NowFunc()}
	first := u.Tx.Clauses(clause.OnConflict{DoNothing: true}).Create(record)
	if u.fail(first.Error); first.RowsAffected == 0 {
		u.fail(u.Tx.Take(record).Error)
		return 0, api.Refuse(api.Code_OPERATION_REUSED, "file", "this realm has already imported the file, as character %d", record.CharacterID)
	}
	parts := &api.Data{State: create.Data.GetState(), Components: create.Data.GetComponents()}
	id, refusal := u.CreateCharacter(&api.CreateCharacterRequest{Account: create.Account, Name: name, Data: parts})
	if refusal != nil {
		return 0, refusal
	}
	u.fail(u.Tx.Model(record).Update("character_id", id).Error)
	return id, u.Mend(id, rules.Mending{Mints: mints}, reason).In("file.data")
}

// mintsOf lists a container before what it holds.
func (u *Unit) mintsOf(data *api.Data) (mints []*api.Mint, _ *api.Refusal) {
	inside := map[int64][]*api.Item{}
	for _, item := range data.GetItems() {
		inside[item.Parent] = append(inside[item.Parent], item)
	}
	fresh := map[int64]int64{}
	for queue := inside[0]; len(queue) > 0; queue = queue[1:] {
		old, item := queue[0], queue[0].CloneVT()
		item.Id, item.Parent = u.NewID(), fresh[old.Parent]
		mints = append(mints, &api.Mint{What: &api.Mint_Item{Item: item}})
		if old.Id != 0 {
			fresh[old.Id], queue = item.Id, append(queue, inside[old.Id]...)
		}
	}
	for i, item := range data.GetItems() {
		if _, placed := fresh[item.Parent]; item.Parent != 0 && !placed {
			return nil, api.Refuse(api.Code_INVALID, "parent", "item %d is not in the file, or is inside itself", item.Parent).At("items", i)
		}
	}
	for _, currency := range slices.Sorted(maps.Keys(data.GetCurrencies())) {
		if amount := data.Currencies[currency]; amount > 0 {
			mints = append(mints, &api.Mint{What: &api.Mint_Money{Money: &api.Money{Currency: currency, Amount: amount}}})
		}
	}
	return mints, nil
}
