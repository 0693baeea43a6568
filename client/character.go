package client

import "github.com/nexus/nexus/api"

// CreateCharacter makes a character with a starting state, which may be nil. The answer is [Created].
func (h *Host) CreateCharacter(account int64, name string, start *api.Data) Ticket {
	return h.CreateCharacterFrom("", account, name, start)
}

// CreateCharacterFrom is CreateCharacter with a template from the content, which gives whatever start leaves out.
func (h *Host) CreateCharacterFrom(template string, account int64, name string, start *api.Data) Ticket {
	request := &api.CreateCharacterRequest{Operation: newOperationID(), Account: account, Name: name, Data: start.CloneVT(), Template: template}
	return h.submit(&api.Request{Request: &api.Request_CreateCharacter{CreateCharacter: request}})
}

// ListCharacters asks for what a selection screen needs. The answer is [Listed].
func (h *Host) ListCharacters(account int64) Ticket {
	request := &api.ListCharactersRequest{Account: account}
	return h.submit(&api.Request{Request: &api.Request_ListCharacters{ListCharacters: request}})
}

// RenameCharacter changes a character's name. The answer is [Done].
func (h *Host) RenameCharacter(character int64, name string) Ticket {
	request := &api.RenameCharacterRequest{Operation: newOperationID(), Character: character, Name: name}
	return h.submit(&api.Request{Request: &api.Request_RenameCharacter{RenameCharacter: request}})
}

// DeleteCharacter deletes a character and frees its name. The answer is [Done].
func (h *Host) DeleteCharacter(character int64) Ticket {
	request := &api.DeleteCharacterRequest{Operation: newOperationID(), Character: character}
	return h.submit(&api.Request{Request: &api.Request_DeleteCharacter{DeleteCharacter: request}})
}
