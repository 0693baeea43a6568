package api

import "cmp"

func (r *CreateCharacterRequest) appendKeys(keys []int64) []int64 {
	return append(keys, r.GetAccount())
}

func (r *CreateCharacterRequest) validate() *Refusal {
	return cmp.Or(id("account", r.Account), optionalLabel("template", r.Template), r.Data.Validate().In("data"))
}

// NameField implements Named.
func (r *CreateCharacterRequest) NameField() *string { return &r.Name }

func (r *RenameCharacterRequest) appendKeys(keys []int64) []int64 {
	return append(keys, r.GetCharacter())
}

func (r *RenameCharacterRequest) validate() *Refusal {
	return id("character", r.Character)
}

// NameField implements Named.
func (r *RenameCharacterRequest) NameField() *string { return &r.Name }

func (r *DeleteCharacterRequest) appendKeys(keys []int64) []int64 {
	return append(keys, r.GetCharacter())
}

func (r *DeleteCharacterRequest) validate() *Refusal {
	return id("character", r.Character)
}

func (r *ListCharactersRequest) appendKeys(keys []int64) []int64 { return append(keys, r.GetAccount()) }

func (r *ListCharactersRequest) validate() *Refusal {
	label := func(name string) *Refusal { return CheckLabel("", name) }
	return cmp.Or(id("account", r.Account), list("slots", r.Slots, MaxListedSlots, label),
		optionalLabel("slot_prefix", r.SlotPrefix), list("components", r.Components, MaxComponents, label))
}
