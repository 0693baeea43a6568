package cmd

import (
	"cmp"
	"context"
	"fmt"
	"strconv"
	"strings"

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

func (a *app) characterRestoreCommand() *cobra.Command {
	cmd := taking("restore NAME POINT --dry-run | --reason TEXT", "Give a character back what was destroyed since a point", a.characterNames(false))
	cmd.Long = cmd.Short + `.

What the ledger shows leaving the character is never copied: it is listed, with where it went.
A character that is online is kicked first. Start with --dry-run.`
	request := new(adminapi.RestoreCharacterRequest)
	cmd.Flags().BoolVar(&request.DryRun, "dry-run", false, "show what it would do, and change nothing")
	cmd.Flags().StringVar(&request.Reason, "reason", "", "`text` for the ledger and the audit")
	cmd.Flags().BoolVar(&request.DropGains, "drop-gains", false, "also burn what it has gained since by saves, such as loot")
	cmd.MarkFlagsOneRequired("dry-run", "reason")
	takeover := addTakeoverFlags(cmd)
	return operate(a, cmd, restorationTables, func(ctx context.Context, c *admin.Commands, args []string) (_ *adminapi.Restoration, err error) {
		if request.Point, err = pointIn(args[1]); err != nil {
			return nil, err
		}
		request.Character, request.Takeover = args[0], takeover()
		return c.RestoreCharacter(ctx, request)
	})
}

func restorationTables(r *adminapi.Restoration) (tables []output.Table) {
	row := func(g *adminapi.Goods) []string {
		return []string{number(g.Amount) + " " + g.Asset, idOrBlank(g.Item), g.Note}
	}
	key := func(id int64) string {
		return strings.Join(strings.Fields(r.Names[id].GetKind()+" "+r.Names[id].GetName()+" "+idOrBlank(id)), " ")
	}
	for _, table := range []output.Table{
		output.List(r.Returned, row, "RETURNED", "ITEM", "NOTE"),
		output.List(r.Withheld, func(g *adminapi.Goods) []string {
			return append(row(g), key(g.WentTo), idOrBlank(g.Stack), key(g.HeldBy))
		}, "WITHHELD", "ITEM", "WHY", "WENT TO", "NOW IN STACK", "HELD BY"),
		output.List(r.Removed, row, "REMOVED", "ITEM", "WHY"),
		output.List(r.Kept, row, "KEPT", "ITEM", "WHY"),
		differenceTable(r.Reverted, "REVERTED", "FROM", "TO"),
	} {
		if len(table) > 1 {
			tables = append(tables, table)
		}
	}
	if len(tables) == 0 {
		tables = append(tables, output.Line("There is nothing to give back or revert."))
	}
	if r.DryRun {
		return append(tables, output.Line("This was a dry run. To restore, give --reason instead of --dry-run."))
	}
	return append(tables, output.Line("Restored to point %d. To undo this, restore point %d.", r.Point.Id, r.UndoPoint))
}
