package console

import (
	"fmt"
	"net/url"
	"strconv"

	"google.golang.org/protobuf/proto"

	"github.com/nexus/nexus/api"
	adminapi "github.com/nexus/nexus/api/admin"
)

// recentMoves is how much of its ledger a key's own page shows.
const recentMoves = 15

func (c *Console) characters(v *visit) (*adminapi.CharacterPage, error) {
	return c.commands.SearchCharacters(v.ctx, &adminapi.SearchCharactersRequest{
		Page: v.page(), Account: v.filter("account"), Deleted: v.Query.Has("deleted"),
	})
}

type characterPage struct {
	*adminapi.CharacterDetails
	Actions []action
	History historyPage
	Ledger  *adminapi.LedgerPage
}

func (c *Console) character(v *visit) (p characterPage, err error) {
	if p.CharacterDetails, err = c.characterOf(v); err != nil {
		return p, err
	}
	points, err := c.commands.ListPoints(v.ctx, &adminapi.ListPointsRequest{Character: v.reference(), Page: &adminapi.PageRequest{Limit: recentPoints}})
	if err != nil {
		return p, err
	}
	p.Actions, p.History = c.characterActions(v, p.Summary), historyPage{points, p.Summary}
	p.Ledger, err = c.commands.ListLedger(v.ctx, &adminapi.ListLedgerRequest{Key: v.id(), Limit: recentMoves})
	return p, err
}

func (c *Console) changeCharacter(v *visit) error {
	details, err := c.characterOf(v)
	if err != nil {
		return err
	}
	return v.choose(c.characterActions(v, details.Summary), details.Summary.Name, characterPath(v.id()))
}

func (c *Console) characterOf(v *visit) (*adminapi.CharacterDetails, error) {
	return c.commands.GetCharacter(v.ctx, &adminapi.CharacterRequest{Character: v.reference()})
}

func characterPath(id int64) string { return "characters/" + strconv.FormatInt(id, 10) }

func (c *Console) characterActions(v *visit, character *adminapi.CharacterSummary) []action {
	target, living, at := v.reference(), character.DeletedAt == nil, character.Position
	return []action{{
		Name: "kick", Label: "Kick", Offered: character.Online, done: "Its host has been told to log it out.",
		About:  "Its host saves it and logs it out. The player can come straight back.",
		Fields: []field{{Name: "reason", Label: "Reason", Optional: true}, forceField},
		run: func(form url.Values) error {
			request := &adminapi.KickCharacterRequest{Character: target, Reason: form.Get("reason")}
			if how := takeover(form); how.Force {
				request.Takeover = how
			}
			return errorOf(c.commands.KickCharacter(v.ctx, request))
		},
	}, {
		Name: "rename", Label: "Rename", Offered: living, done: "The character is renamed.",
		About:  "The new name holds at once, online or not.",
		Fields: []field{{Name: "name", Label: "Name", Value: character.Name}},
		run: func(form url.Values) error {
			return errorOf(c.commands.SetCharacterName(v.ctx, &adminapi.SetCharacterNameRequest{Character: target, Name: form.Get("name")}))
		},
	}, {
		Name: "relocate", Label: "Relocate", Offered: living, done: "The character has been moved.",
		About: "It is there when it next logs in.",
		Fields: []field{
			{Name: "zone", Label: "Zone", Value: at.Zone},
			{Name: "x", Label: "X", Type: "number", Value: fmt.Sprint(at.X)},
			{Name: "y", Label: "Y", Type: "number", Value: fmt.Sprint(at.Y)},
			{Name: "z", Label: "Z", Type: "number", Value: fmt.Sprint(at.Z)},
			{Name: "facing", Label: "Facing", Type: "number", Value: fmt.Sprint(at.Facing)},
			forceField,
		},
		run: func(form url.Values) error {
			to, err := positionIn(form)
			if err != nil {
				return err
			}
			return errorOf(c.commands.RelocateCharacter(v.ctx, &adminapi.RelocateCharacterRequest{Character: target, Position: to, Takeover: takeover(form)}))
		},
	}, {
		Name: "export", Label: "Export", Offered: living,
		About: "This downloads a copy of it as last saved, which an Administrator can import once into each realm. The character stays.",
		download: func() (string, proto.Message, error) {
			file, err := c.commands.ExportCharacter(v.ctx, &adminapi.CharacterRequest{Character: target})
			return fmt.Sprint("character-", v.id()), file, err
		},
	}, {
		Name: "delete", Label: "Delete", Destructive: true, Offered: living, done: "The character is deleted.",
		About:  "Its name and slot are freed, and it leaves its guild. Its data is kept, so it can be undeleted.",
		Fields: []field{forceField},
		run: func(form url.Values) error {
			return errorOf(c.commands.RemoveCharacter(v.ctx, &adminapi.RemoveCharacterRequest{Character: target, Takeover: takeover(form)}))
		},
	}, {
		Name: "undelete", Label: "Undelete", Offered: !living, done: "The character is back.",
		About:  "It comes back in a free slot, without its guild or parcels.",
		Fields: []field{{Name: "name", Label: "New name", Hint: "For when its own has been taken.", Optional: true}},
		run: func(form url.Values) error {
			return errorOf(c.commands.UndeleteCharacter(v.ctx, &adminapi.UndeleteCharacterRequest{Character: target, Name: form.Get("name")}))
		},
	}}
}

func positionIn(form url.Values) (_ *api.Position, err error) {
	p := &api.Position{Zone: form.Get("zone")}
	for name, value := range map[string]*float64{"x": &p.X, "y": &p.Y, "z": &p.Z, "facing": &p.Facing} {
		if *value, err = strconv.ParseFloat(form.Get(name), 64); err != nil {
			return nil, api.Refuse(api.Code_INVALID, name, "must be a number")
		}
	}
	return p, nil
}
