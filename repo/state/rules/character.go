package rules

import (
	"slices"

	"github.com/nexus/nexus/api"
	"github.com/nexus/nexus/models/realm"
)

// CreateCharacter makes a character with its starting data, and returns its key.
func (w *World) CreateCharacter(create *api.CreateCharacterRequest) (int64, *api.Refusal) {
	if w.standing(create.Account) == nil {
		return 0, noAccount(create.Account).In("account")
	}
	id := w.NewKey(realm.KindCharacter)
	if refusal := w.TakeName(id, create.Name); refusal != nil {
		return 0, refusal
	}
	slot, refusal := w.TakeSlot(create.Account)
	if refusal != nil {
		return 0, refusal
	}
	w.Characters = append(w.Characters, &realm.Character{ID: id, AccountID: create.Account, Slot: slot, Name: create.Name, CreatedAt: w.Now})
	key := w.edit(id)
	key.AccountID = create.Account
	if create.Template != "" {
		return id, w.applyTemplate(key, create.Template, create.Data)
	}
	return id, w.apply(key, create.Data, nil)
}

// TakeName refuses a name that another character has. A race for one name, in any case,
// is settled by a unique index, and the loser's retry is refused here.
func (w *World) TakeName(character int64, name string) *api.Refusal {
	if owner := w.Names.get(name); owner != 0 && owner != character {
		return api.Refuse(api.Code_NAME_TAKEN, "name", "is taken")
	}
	w.Names.set(name, character)
	return nil
}

// TakeSlot returns an account's lowest free slot. Racers pick the same one, and a unique index fails all but one.
func (w *World) TakeSlot(account int64) (int32, *api.Refusal) {
	taken := w.Rosters.get(account)
	if len(taken) >= w.options.Slots {
		return 0, api.RefuseKey(api.Code_NO_FREE_SLOT, account, "has used all %d character slots", w.options.Slots).In("account")
	}
	slot := 0
	for slot < len(taken) && taken[slot] == int32(slot) {
		slot++
	}
	w.Rosters.set(account, slices.Insert(slices.Clip(taken), slot, int32(slot)))
	return int32(slot), nil
}

// standing returns nil for an account that does not exist, or whose database is out of reach.
func (w *World) standing(account int64) *Standing {
	standing := w.Standings.get(account)
	if standing == nil && w.stuck == 0 && w.Locked[account] {
		w.stuck = account
	}
	return standing
}

func noAccount(id int64) *api.Refusal {
	return api.RefuseKey(api.Code_NOT_FOUND, id, "there is no account %d", id)
}
