package console

import (
	"fmt"
	"net/http"

	"github.com/nexus/nexus/api"
	adminapi "github.com/nexus/nexus/api/admin"
)

// recentPoints is how much of its history a character's own page shows.
const recentPoints = 5

type historyPage struct {
	*adminapi.PointPage
	Character *adminapi.CharacterSummary
}

func (c *Console) history(v *visit) (historyPage, error) {
	details, err := c.characterOf(v)
	if err != nil {
		return historyPage{}, err
	}
	points, err := c.commands.ListPoints(v.ctx, &adminapi.ListPointsRequest{Character: v.reference(), Page: v.page()})
	return historyPage{points, details.Summary}, err
}

func (c *Console) compare(v *visit) (*adminapi.Comparison, error) {
	from, err := v.point("from")
	if err != nil {
		return nil, err
	}
	to, err := v.point("to")
	if err != nil {
		return nil, err
	}
	return c.commands.ComparePoints(v.ctx, &adminapi.ComparePointsRequest{Character: v.reference(), From: from, To: to})
}

// point reads a point's id from the query. Left out, it is 0: the last save.
func (v *visit) point(name string) (int64, error) {
	id := idIn(v.filter(name))
	if id == 0 && v.filter(name) != "" {
		return 0, api.Refuse(api.Code_INVALID, name, "must be the number of a point")
	}
	return id, nil
}

type restorePage struct {
	*adminapi.Restoration
	Name   string // the character's current name
	Fields []field
}

// restore shows a dry run, with the form that makes it real. It answers that form with what was done
// and no redirect, since the last save of a kicked character can make that differ from the dry run.
func (c *Console) restore(v *visit) error {
	point, err := v.point("point")
	if err != nil {
		return err
	}
	character, err := c.characterOf(v)
	if err != nil {
		return err
	}
	request := &adminapi.RestoreCharacterRequest{
		Character: v.reference(), Point: point, DropGains: v.Query.Has("drop-gains"), Reason: v.Form.Get("reason"), Takeover: takeover(v.Form),
	}
	p, status := restorePage{Name: character.Summary.Name, Fields: []field{
		{Name: "reason", Label: "Reason", Hint: "For the ledger and the audit log."}, forceField,
	}}, http.StatusOK
	if v.r.Method == http.MethodPost {
		if p.Restoration, err = c.commands.RestoreCharacter(v.ctx, request); err == nil {
			v.Notice = fmt.Sprintf("The character is restored to point %d.", point)
		} else {
			status = v.explain(err)
			v.refill(p.Fields)
		}
	}
	if p.Restoration == nil {
		request.DryRun = true
		p.Restoration, err = c.commands.RestoreCharacter(v.ctx, request)
	}
	if err != nil {
		return err
	}
	v.render(status, "restore", p)
	return nil
}
