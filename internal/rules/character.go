package rules

import (
	"cmp"
	"slices"
	"strings"

	"github.com/nexus/nexus/api"
	"github.com/nexus/nexus/models/realm"
)

var characterRules = []rule{
	ruleFor((*Workspace).createCharacter, func(w *Workspace, r *api.CreateCharacterRequest) {
		w.Accounts.want(r.Account)
		w.UsedSlots.want(r.Account)
		w.CharacterNames.want(r.Name)
		w.Counters.want(realm.NextID)
		w.wantItems(r.Data.GetItems())
		if r.Template != "" {
			w.Templates.want(r.Template)
		}
	}),
	ruleFor(func(w *Workspace, r *api.RenameCharacterRequest) *api.Refusal { return w.Rename(r.Character, r.Name) },
		func(w *Workspace, r *api.RenameCharacterRequest) {
			w.Characters.want(r.Character)
			w.CharacterNames.want(r.Name)
		}),
	ruleFor(func(w *Workspace, r *api.DeleteCharacterRequest) *api.Refusal { return w.Delete(r.Character) }, (*Workspace).wantDeletion),
}

func (w *Workspace) createCharacter(create *api.CreateCharacterRequest) (refusal *api.Refusal) {
	w.answer.Key, refusal = w.CreateCharacter(create)
	return refusal
}

// CreateCharacter makes a character with its starting data, and returns its key. The name must be in its stored form.
func (w *Workspace) CreateCharacter(create *api.CreateCharacterRequest) (int64, *api.Refusal) {
	if w.account(create.Account) == nil {
		return 0, noAccount(create.Account).In("account")
	}
	id := w.newKey(realm.KindCharacter)
	if refusal := w.checkName(id, create.Name); refusal != nil {
		return 0, refusal
	}
	slot, refusal := w.takeSlot(create.Account)
	if refusal != nil {
		return 0, refusal
	}
	w.Characters.add(id, &realm.Character{ID: id, AccountID: create.Account, Slot: slot, Name: create.Name, CreatedAt: w.Now})
	key := w.edit(id)
	key.AccountID = create.Account
	if create.Template != "" {
		return id, w.applyTemplate(key, create.Template, create.Data)
	}
	return id, w.apply(key, create.Data, nil)
}

// Rename renames a character, online or not. No save carries a name, so none can undo it.
func (w *Workspace) Rename(id int64, name string) *api.Refusal {
	name, badName := w.options.Names.Clean(name)
	character, missing := w.character(id, realm.KindCharacter)
	if refusal := cmp.Or(badName, missing); refusal != nil {
		return refusal
	}
	if refusal := w.checkName(id, name); refusal != nil {
		return refusal
	}
	character.Name = name
	w.Characters.set(id, &character)
	return nil
}

func (w *Workspace) wantDeletion(r *api.DeleteCharacterRequest) {
	w.Characters.want(r.Character)
	w.PlotsOf.want(r.Character)
	w.Members.want(r.Character)
	w.ParcelsOf.want(r.Character)
	w.then(func() {
		if key := w.Keys.get(r.Character); key != nil {
			w.UsedSlots.want(key.AccountID)
		}
	})
}

// Delete frees an unclaimed character's name and slot, and keeps its data. It leaves nothing without
// an owner: parcels are resolved, and a plot or a guild with no other member refuses it.
func (w *Workspace) Delete(id int64) *api.Refusal {
	character, missing := w.character(id, realm.KindCharacter)
	if refusal := cmp.Or(missing, w.FindFree(id, realm.KindCharacter).In("character")); refusal != nil {
		return refusal
	}
	if plots := w.plotsOf(id); len(plots) > 0 {
		return api.RefuseKey(api.Code_STILL_OWNS, plots[0].ID, "owns plot %d: give it away or delete it first", plots[0].ID).In("character")
	}
	if member := w.membership(id); member != nil {
		if refusal := w.removeMember(member); refusal != nil {
			return refusal
		}
	}
	if refusal := w.resolveParcels(id); refusal != nil {
		return refusal
	}
	used := slices.Clone(w.UsedSlots.get(character.AccountID))
	w.UsedSlots.set(character.AccountID, slices.DeleteFunc(used, func(slot int32) bool { return slot == character.Slot }))
	w.edit(id).Kind, character.DeletedAt = realm.KindDeleted, new(w.Now)
	w.Characters.set(id, &character)
	return nil
}

// Undelete brings a character back in a free slot, under a new name if one is given.
// It does not rejoin its guild, or get back the parcels that deleting it sent to others.
func (w *Workspace) Undelete(id int64, name string) *api.Refusal {
	character, refusal := w.character(id, realm.KindDeleted)
	if refusal == nil && name != "" {
		character.Name, refusal = w.options.Names.Clean(name)
	}
	if refusal != nil {
		return refusal
	}
	if w.checkName(id, character.Name) != nil {
		return api.Refuse(api.Code_NAME_TAKEN, "name", "%q is another character's now: give this one a new name", character.Name)
	}
	if character.Slot, refusal = w.takeSlot(character.AccountID); refusal != nil {
		return refusal
	}
	w.edit(id).Kind, character.DeletedAt = realm.KindCharacter, nil
	w.Characters.set(id, &character)
	return nil
}

// Relocate moves a character that no host holds, so that no save can move it back.
func (w *Workspace) Relocate(character int64, to *api.Position) *api.Refusal {
	data := &api.Data{State: &api.State{Position: to}}
	if refusal := cmp.Or(api.CheckLabel("position.zone", to.GetZone()), data.Validate()); refusal != nil {
		return refusal
	}
	if refusal := w.FindFree(character, realm.KindCharacter); refusal != nil {
		return refusal.In("character")
	}
	return w.writeParts(character, data, nil)
}

// character locks a character, and returns a copy of its row to change.
func (w *Workspace) character(id int64, kind realm.Kind) (realm.Character, *api.Refusal) {
	row, refusal := rowOf(w, &w.Characters, id, kind)
	return row, refusal.In("character")
}

// checkName refuses a name that another character has. Two transactions that race for a name both pass here.
// A unique index then fails one, and its retry is refused.
func (w *Workspace) checkName(id int64, name string) *api.Refusal {
	taken := false
	if owner := w.CharacterNames.get(name); owner != 0 && owner != id {
		c := w.Characters.cells[owner] // this transaction may have deleted or renamed the owner
		taken = c == nil || c.now == c.stored || c.now.DeletedAt == nil && c.now.Name == c.stored.Name
	}
	hasName := func(c *realm.Character) bool {
		return c.ID != id && c.DeletedAt == nil && strings.EqualFold(c.Name, name)
	}
	if taken || len(withChanged(nil, &w.Characters, hasName)) > 0 {
		return nameTaken()
	}
	return nil
}

func nameTaken() *api.Refusal { return api.Refuse(api.Code_NAME_TAKEN, "name", "is taken") }

// takeSlot returns an account's lowest free slot. Racers pick the same one, and a unique index fails all but one.
func (w *Workspace) takeSlot(account int64) (int32, *api.Refusal) {
	used := w.UsedSlots.get(account)
	if len(used) >= w.options.Slots {
		return 0, api.RefuseKey(api.Code_NO_FREE_SLOT, account, "has used all %d character slots", w.options.Slots).In("account")
	}
	slot := 0
	for slot < len(used) && used[slot] == int32(slot) {
		slot++
	}
	w.UsedSlots.set(account, slices.Insert(slices.Clip(used), slot, int32(slot)))
	return int32(slot), nil
}

// account returns nil for an account that does not exist, or whose database is out of reach.
func (w *Workspace) account(id int64) *Account {
	account := w.Accounts.get(id)
	if account == nil {
		w.noteIfLocked(id)
	}
	return account
}

func noAccount(id int64) *api.Refusal {
	return api.RefuseKey(api.Code_NOT_FOUND, id, "there is no account %d", id)
}

// applyTemplate gives a new character its own data, laid over a template as a save would be.
// A batch's creates share the template, so it is left unchanged.
func (w *Workspace) applyTemplate(key *realm.Key, name string, own *api.Data) *api.Refusal {
	template := w.Templates.get(name)
	if template == nil {
		return api.Refuse(api.Code_NOT_FOUND, "template", "the loaded content has no template %q", name)
	}
	data, _ := api.Overlay(template, nil, own, nil)
	data.Items = own.GetItems()
	if refusal := w.apply(key, data, nil); refusal != nil {
		return refusal
	}
	return w.copyItems(key.ID, template.Items).In("template")
}

// copyItems gives a new key a copy of each item whose slot is free. One that is left out takes its contents along.
func (w *Workspace) copyItems(key int64, items []*api.Item) *api.Refusal {
	copies := map[int64]int64{0: 0}
	for _, item := range items {
		parent, given := copies[item.Parent]
		if !given {
			continue
		}
		row := itemRow(key, item)
		row.ParentID = parent
		if row.Slot != "" {
			if w.Slots.assume(slotOf(row), 0); w.Slots.get(slotOf(row)) != 0 {
				continue
			}
		}
		row.ID = w.newItemID()
		copies[item.Id] = row.ID
		w.putItem(nil, row)
		if refusal := w.takePlace(nil, row); refusal != nil {
			return refusal
		}
	}
	return w.checkLimits(key)
}
