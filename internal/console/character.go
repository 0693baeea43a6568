package console

import (
	"strconv"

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
