package admin

import (
	"cmp"
	"context"
	"fmt"

	"github.com/google/uuid"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/nexus/nexus/api"
	adminapi "github.com/nexus/nexus/api/admin"
	"github.com/nexus/nexus/internal/rules"
	"github.com/nexus/nexus/models/ops/action"
	"github.com/nexus/nexus/repo"
	"github.com/nexus/nexus/repo/accounts"
	"github.com/nexus/nexus/repo/page"
	"github.com/nexus/nexus/repo/reports"
)

// GetCharacter reads a character as it was last saved.
func (c *Commands) GetCharacter(ctx context.Context, r *adminapi.CharacterRequest) (*adminapi.CharacterDetails, error) {
	character, err := c.readCharacter(ctx, action.ShowCharacter, r.Character)
	if err != nil {
		return nil, err
	}
	owner, err := accounts.Get(ctx, c.db.Accounts(), character.AccountID)
	details := &adminapi.CharacterDetails{Summary: character.Message(), Login: owner.Login()}
	if err != nil || character.DeletedAt != nil {
		return details, err
	}
	holder, err := c.GetHolder(ctx, &adminapi.HolderRequest{Key: character.ID})
	details.Snapshot, details.Claim, details.Names = holder.GetSnapshot(), holder.GetClaim(), holder.GetNames()
	return details, err
}

// SearchCharacters lists characters by name.
func (c *Commands) SearchCharacters(ctx context.Context, r *adminapi.SearchCharactersRequest) (*adminapi.CharacterPage, error) {
	var owner accounts.Record
	_, err := c.permit(ctx, action.ListCharacters, "")
	if err == nil && r.Account != "" {
		owner, err = findAccount(ctx, c.db.Accounts(), r.Account)
	}
	if err != nil {
		return nil, err
	}
	found, err := reports.Characters(ctx, c.db, owner.ID, r.Deleted, page.From(r.Page))
	return &adminapi.CharacterPage{Characters: page.Map(found, reports.Character.Message), Next: found.Next}, err
}

// SetCharacterName renames a character, online or not.
func (c *Commands) SetCharacterName(ctx context.Context, r *adminapi.SetCharacterNameRequest) (*adminapi.CharacterSummary, error) {
	return c.changeCharacter(ctx, action.RenameCharacter, r.Character, false, func(a *attempt) error {
		a.Details["to"] = r.Name
		return c.commitDecision(ctx, a, c.afterHistoryPoint(a, func(_ repo.Tx, w *rules.Workspace) error { return w.Rename(a.KeyID, r.Name).Err() }))
	})
}

// RelocateCharacter moves a character once its host has let go of it, so that no save can move it back.
func (c *Commands) RelocateCharacter(ctx context.Context, r *adminapi.RelocateCharacterRequest) (*adminapi.CharacterSummary, error) {
	return c.changeCharacter(ctx, action.RelocateCharacter, r.Character, false, func(a *attempt) error {
		a.Details["to"] = Place(r.Position)
		return c.takeOver(ctx, a, r.Takeover, "an operator is moving this character", c.afterHistoryPoint(a, func(tx repo.Tx, w *rules.Workspace) error {
			if refusal := w.Relocate(a.KeyID, r.Position); refusal != nil {
				return refusal
			}
			before, err := reports.GetCharacter(ctx, tx, a.KeyID)
			a.Details["from"] = Place(before.Message().Position)
			return err
		}))
	})
}

// Place describes a position for people.
func Place(p *api.Position) string {
	return fmt.Sprintf("%s (%g, %g, %g)", p.GetZone(), p.GetX(), p.GetY(), p.GetZ())
}

// RemoveCharacter deletes a character once its host has let go of it. Its data is kept.
func (c *Commands) RemoveCharacter(ctx context.Context, r *adminapi.RemoveCharacterRequest) (*adminapi.CharacterSummary, error) {
	return c.changeCharacter(ctx, action.DeleteCharacter, r.Character, false, func(a *attempt) error {
		return c.takeOver(ctx, a, r.Takeover, "an operator is deleting this character",
			c.afterHistoryPoint(a, func(_ repo.Tx, w *rules.Workspace) error { return w.Delete(a.KeyID).Err() }))
	})
}

// UndeleteCharacter brings a character back, under its old name or a new one.
func (c *Commands) UndeleteCharacter(ctx context.Context, r *adminapi.UndeleteCharacterRequest) (*adminapi.CharacterSummary, error) {
	return c.changeCharacter(ctx, action.UndeleteCharacter, r.Character, true, func(a *attempt) error {
		if r.Name != "" {
			a.Details["as"] = r.Name
		}
		return c.commitDecision(ctx, a, c.afterHistoryPoint(a, func(_ repo.Tx, w *rules.Workspace) error { return w.Undelete(a.KeyID, r.Name).Err() }))
	})
}

// changeCharacter runs a command whose target is a character, living or deleted.
// Its body finds the character's id in the attempt's KeyID.
func (c *Commands) changeCharacter(ctx context.Context, act action.Action, target string, deleted bool, body func(*attempt) error) (*adminapi.CharacterSummary, error) {
	return change(ctx, c, act, target, func(a *attempt) (*adminapi.CharacterSummary, error) {
		character, err := findCharacter(ctx, c.db, target, deleted)
		if err != nil {
			return nil, err
		}
		a.Target, a.KeyID = character.Name, character.ID
		if err := body(a); err != nil {
			return nil, err
		}
		return a.character.Message(), nil
	})
}

// A decision applies the realm's rules. It may read and write other tables through the transaction.
type decision func(repo.Tx, *rules.Workspace) error

// afterHistoryPoint saves the attempt's character in its history first, so that the change can be undone.
func (c *Commands) afterHistoryPoint(a *attempt, decide decision) decision {
	return func(tx repo.Tx, w *rules.Workspace) (err error) {
		if a.historyPoint, err = c.store.History.SavePoint(tx, w, a.KeyID, a.Action); err != nil {
			return err
		}
		return decide(tx, w)
	}
}

// commitDecision commits a decision about the attempt's character.
func (c *Commands) commitDecision(ctx context.Context, a *attempt, decide decision) error {
	return a.commitCharacter(ctx, func(tx repo.Tx) error {
		return c.store.Within(tx, func(w *rules.Workspace) error { return decide(tx, w) })
	})
}

// commitCharacter commits a change to a character, and reads the result into a.character.
func (a *attempt) commitCharacter(ctx context.Context, work func(repo.Tx) error) (err error) {
	const maxRaces = 3
	for range maxRaces {
		err = a.commit(ctx, func(tx repo.Tx) (err error) {
			if err := work(tx); err != nil {
				return err
			}
			a.character, err = reports.GetCharacter(ctx, tx, a.KeyID)
			return err
		})
		// The loser of a race for a name or a slot sees the winner when it runs again.
		if repo.CodeOf(err) != repo.Duplicate {
			break
		}
	}
	return err
}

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

// findCharacter reads a character by its name, or by a reference such as id:7.
func findCharacter(ctx context.Context, db repo.Reader, reference string, deleted bool) (reports.Character, error) {
	if id, ok := api.ParseReference(reference); ok {
		return reports.GetCharacter(ctx, db, id)
	}
	return reports.FindCharacter(ctx, db, reference, deleted)
}

func (c *Commands) readCharacter(ctx context.Context, act action.Action, target string) (*reports.Character, error) {
	return read(ctx, c, act, target, func(db *repo.DB) (*reports.Character, error) {
		character, err := findCharacter(ctx, db, target, false)
		return &character, err
	})
}
