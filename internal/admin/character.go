package admin

import (
	"context"
	"fmt"

	"gorm.io/gorm"

	"github.com/nexus/nexus/api"
	"github.com/nexus/nexus/models/account"
	"github.com/nexus/nexus/repo"
	"github.com/nexus/nexus/repo/accounts"
	"github.com/nexus/nexus/repo/page"
	"github.com/nexus/nexus/repo/roster"
	"github.com/nexus/nexus/repo/state"
)

// GetCharacter reads a character as it was last saved.
func (c *Commands) GetCharacter(ctx context.Context, r *api.CharacterRequest) (*api.CharacterDetails, error) {
	details, err := read(ctx, c, command{account.GameMaster, "character.show", r.Character}, func(db *gorm.DB) (*api.CharacterDetails, error) {
		character, err := findCharacter(db, r.Character, false)
		return &api.CharacterDetails{Summary: character.Message()}, err
	})
	if err != nil {
		return nil, err
	}
	owner, err := fetch(ctx, c.db.Accounts(), func(db *gorm.DB) (accounts.Record, error) { return accounts.Get(db, details.Summary.Account) })
	if details.Login = owner.Login(); err != nil || details.Summary.DeletedAt != nil {
		return details, err
	}
	holder, err := c.GetHolder(ctx, &api.HolderRequest{Key: details.Summary.Id})
	details.Snapshot, details.Claim, details.Names = holder.GetSnapshot(), holder.GetClaim(), holder.GetNames()
	return details, err
}

// SearchCharacters lists characters by name.
func (c *Commands) SearchCharacters(ctx context.Context, r *api.SearchCharactersRequest) (*api.CharacterPage, error) {
	var owner accounts.Record
	_, err := c.permit(ctx, command{account.GameMaster, "character.list", ""})
	if err == nil && r.Account != "" {
		owner, err = fetch(ctx, c.db.Accounts(), func(db *gorm.DB) (accounts.Record, error) { return findAccount(db, r.Account) })
	}
	if err != nil {
		return nil, err
	}
	return fetch(ctx, c.db, func(db *gorm.DB) (*api.CharacterPage, error) {
		found, err := roster.List(db, owner.ID, r.Deleted, page.From(r.Page))
		return &api.CharacterPage{Characters: page.Map(found, roster.Character.Message), Next: found.Next}, err
	})
}

// SetCharacterName renames a character, online or not.
func (c *Commands) SetCharacterName(ctx context.Context, r *api.SetCharacterNameRequest) (*api.CharacterSummary, error) {
	return c.changeCharacter(ctx, "character.rename", r.Character, false, func(a *attempt) error {
		a.Details["to"] = r.Name
		return c.commitUnit(ctx, a, func(u *state.Unit) error {
			u.Keep(a.KeyID, a.Action)
			return u.Rename(a.KeyID, r.Name).Err()
		})
	})
}

// RelocateCharacter moves a character once its host has let go of it, so that no save can move it back.
func (c *Commands) RelocateCharacter(ctx context.Context, r *api.RelocateCharacterRequest) (*api.CharacterSummary, error) {
	return c.changeCharacter(ctx, "character.relocate", r.Character, false, func(a *attempt) error {
		a.Details["to"] = Place(r.Position)
		return c.takeOver(ctx, a, r.Takeover, "an operator is moving this character", func(u *state.Unit) error {
			u.Keep(a.KeyID, a.Action)
			if refusal := u.Relocate(a.KeyID, r.Position); refusal != nil {
				return refusal
			}
			before, err := roster.Get(u.Tx.DB, a.KeyID)
			a.Details["from"] = Place(before.Message().Position)
			return err
		})
	})
}

// Place describes a position for people.
func Place(p *api.Position) string {
	return fmt.Sprintf("%s (%g, %g, %g)", p.GetZone(), p.GetX(), p.GetY(), p.GetZ())
}

// RemoveCharacter deletes a character once its host has let go of it. Its data is kept.
func (c *Commands) RemoveCharacter(ctx context.Context, r *api.RemoveCharacterRequest) (*api.CharacterSummary, error) {
	return c.changeCharacter(ctx, "character.delete", r.Character, false, func(a *attempt) error {
		return c.takeOver(ctx, a, r.Takeover, "an operator is deleting this character", func(u *state.Unit) error {
			u.Keep(a.KeyID, a.Action)
			return u.Delete(a.KeyID).Err()
		})
	})
}

// UndeleteCharacter brings a character back, under its old name or a new one.
func (c *Commands) UndeleteCharacter(ctx context.Context, r *api.UndeleteCharacterRequest) (*api.CharacterSummary, error) {
	return c.changeCharacter(ctx, "character.undelete", r.Character, true, func(a *attempt) error {
		if r.Name != "" {
			a.Details["as"] = r.Name
		}
		return c.commitUnit(ctx, a, func(u *state.Unit) error {
			u.Keep(a.KeyID, a.Action)
			return u.Undelete(a.KeyID, r.Name).Err()
		})
	})
}

// changeCharacter is change for a command whose target is a character, living or deleted.
// Its body finds the character's id in the attempt's KeyID.
func (c *Commands) changeCharacter(ctx context.Context, action, target string, deleted bool, body func(*attempt) error) (*api.CharacterSummary, error) {
	return change(ctx, c, command{account.GameMaster, action, target}, func(a *attempt) (*api.CharacterSummary, error) {
		var character roster.Character
		err := c.db.Read(ctx, func(db *gorm.DB) (err error) {
			character, err = findCharacter(db, target, deleted)
			return err
		})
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

// commitUnit applies the realm's rules to the attempt's character, and notes how it then is.
func (c *Commands) commitUnit(ctx context.Context, a *attempt, work func(*state.Unit) error) (err error) {
	const maxRaces = 3
	for range maxRaces {
		err = a.commit(ctx, func(tx repo.Tx) (err error) {
			if err := c.store.Within(tx, work); err != nil {
				return err
			}
			a.character, err = roster.Get(tx.DB, a.KeyID)
			return err
		})
		// The loser of a race for a name or a slot sees the winner when it runs again.
		if repo.CodeOf(err) != repo.Duplicate {
			break
		}
	}
	return err
}
