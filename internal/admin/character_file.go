package admin

import (
	"cmp"
	"context"

	"github.com/google/uuid"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/nexus/nexus/api"
	adminapi "github.com/nexus/nexus/api/admin"
	"github.com/nexus/nexus/models/ops/action"
	"github.com/nexus/nexus/repo"
)

const characterFormat = "nexus.character.v1"

// ExportCharacter copies a character as it was last saved. The character stays.
func (c *Commands) ExportCharacter(ctx context.Context, r *adminapi.CharacterRequest) (*adminapi.CharacterFile, error) {
	file := &adminapi.CharacterFile{Format: characterFormat, Id: uuid.NewString(), ExportedAt: timestamppb.Now()}
	_, err := c.changeCharacter(ctx, action.ExportCharacter, r.Character, false, func(a *attempt) error {
		snapshot, err := c.snapshot(ctx, a.KeyID)
		if err != nil {
			return err
		}
		file.Name, file.Data, a.Details["file"] = snapshot.GetCharacter().GetName(), snapshot.Data, file.Id
		return a.commit(ctx, func(repo.Tx) error { return nil })
	})
	if err != nil {
		return nil, err
	}
	return file, nil
}

// ImportCharacter makes a new character from a file that this realm has not had before.
func (c *Commands) ImportCharacter(ctx context.Context, r *adminapi.ImportCharacterRequest) (*adminapi.CharacterSummary, error) {
	name := cmp.Or(r.Name, r.File.GetName())
	return change(ctx, c, action.ImportCharacter, name, func(a *attempt) (*adminapi.CharacterSummary, error) {
		if r.File.GetFormat() != characterFormat {
			return nil, api.Refuse(api.Code_INVALID, "file.format", "must be %q, as `nexus character export` writes it", characterFormat)
		}
		file, err := uuid.Parse(r.File.Id)
		if err != nil || file == uuid.Nil {
			return nil, api.Refuse(api.Code_INVALID, "file.id", "must be the UUID that the export gave it")
		}
		owner, err := findAccount(ctx, c.db.Accounts(), r.Account)
		if err != nil {
			return nil, err
		}
		a.Details["file"], a.Details["account"] = file.String(), api.Reference(owner.ID)
		err = a.commitCharacter(ctx, func(tx repo.Tx) (err error) {
			a.KeyID, err = c.store.Import(tx, file, &api.CreateCharacterRequest{Account: owner.ID, Name: name, Data: r.File.Data}, "import of file "+file.String())
			return err
		})
		if err != nil {
			a.KeyID = 0 // no character came of it
			return nil, err
		}
		return a.character.Message(), nil
	})
}
