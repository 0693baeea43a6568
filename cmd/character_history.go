package cmd

import (
	"cmp"
	"context"
	"fmt"
	"strconv"

	"github.com/spf13/cobra"

	adminapi "github.com/nexus/nexus/api/admin"
	"github.com/nexus/nexus/internal/admin"
	"github.com/nexus/nexus/internal/output"
)

func (a *app) characterHistoryCommand() *cobra.Command {
	cmd := taking("history NAME", "List the points that are kept of a character, newest first", a.characterNames(false))
	request := addPageFlags(cmd)
	tables := func(found *adminapi.PointPage) []output.Table {
		return []output.Table{output.List(found.Points, func(p *adminapi.Point) []string {
			restorable := "yes"
			if !p.Restorable {
				restorable = "no: older than the ledger"
			}
			return []string{number(p.Id), output.Time(p.At), p.Cause, p.Name, number(p.Level), number(p.Items), restorable}
		}, "POINT", "WHEN", "KEPT AT", "NAME", "LEVEL", "ITEMS", "RESTORABLE")}
	}
	return operate(a, cmd, tables, func(ctx context.Context, c *admin.Commands, args []string) (*adminapi.PointPage, error) {
		return c.ListPoints(ctx, &adminapi.ListPointsRequest{Character: args[0], Page: request})
	})
}

func (a *app) characterCompareCommand() *cobra.Command {
	cmd := taking("compare NAME POINT [LATER-POINT]", "Show what changed between two points, or since one", a.characterNames(false))
	tables := func(c *adminapi.Comparison) []output.Table {
		if len(c.Differences) == 0 {
			return []output.Table{output.Line("Nothing differs.")}
		}
		return []output.Table{differenceTable(c.Differences, "SUBJECT", pointHeading(c.From), pointHeading(c.To))}
	}
	return operate(a, cmd, tables, func(ctx context.Context, c *admin.Commands, args []string) (*adminapi.Comparison, error) {
		from, errFrom := pointIn(args[1])
		to, errTo := pointIn(cmp.Or(optional(args, 2), "0"))
		if err := cmp.Or(errFrom, errTo); err != nil {
			return nil, err
		}
		return c.ComparePoints(ctx, &adminapi.ComparePointsRequest{Character: args[0], From: from, To: to})
	})
}

func pointIn(text string) (int64, error) {
	id, err := strconv.ParseInt(text, 10, 64)
	if err != nil {
		return 0, fmt.Errorf("%q is no point: give a number that `nexus character history` lists", text)
	}
	return id, nil
}

func pointHeading(p *adminapi.Point) string {
	if p.Id == 0 {
		return "LAST SAVE"
	}
	return "POINT " + number(p.Id)
}

func differenceTable(differences []*adminapi.Difference, heading ...string) output.Table {
	return output.List(differences, func(d *adminapi.Difference) []string {
		return []string{d.Subject, cmp.Or(d.Before, "-"), cmp.Or(d.After, "-")}
	}, heading...)
}
