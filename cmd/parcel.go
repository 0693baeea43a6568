package cmd

import (
	"context"
	"fmt"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/nexus/nexus/api"
	adminapi "github.com/nexus/nexus/api/admin"
	"github.com/nexus/nexus/internal/admin"
	"github.com/nexus/nexus/internal/output"
)

func (a *app) parcelCommand() *cobra.Command {
	return group("parcel", "See the mail, listings and grants that wait to be collected", a.parcelListCommand(), a.parcelShowCommand())
}

func (a *app) parcelListCommand() *cobra.Command {
	cmd := taking("list [CHARACTER]", "List parcels: all, or a character's", a.characterNames(false))
	request := addPageFlags(cmd)
	tables := func(found *adminapi.ParcelPage) []output.Table {
		return []output.Table{output.List(found.Parcels, func(s *adminapi.ParcelSummary) []string {
			p := s.Parcel
			return []string{
				number(s.Id), p.Label, p.Status.String(), found.Names[p.Sender].GetName(), found.Names[p.Recipient].GetName(),
				number(s.Items), price(p.Price), output.Time(p.ExpiresAt),
			}
		}, "ID", "LABEL", "STATUS", "FROM", "TO", "ITEMS", "PRICE", "EXPIRES")}
	}
	return operate(a, cmd, tables, func(ctx context.Context, c *admin.Commands, args []string) (*adminapi.ParcelPage, error) {
		return c.SearchParcels(ctx, &adminapi.SearchParcelsRequest{Character: optional(args, 0), Cursor: request.Cursor, Limit: request.Limit})
	})
}

func (a *app) parcelShowCommand() *cobra.Command {
	tables := func(details *adminapi.HolderDetails) []output.Table {
		p := details.Snapshot.GetParcel()
		return withHoldings(output.Table{
			{"ID", number(details.Snapshot.Key)}, {"Label", p.Label}, {"Status", p.Status.String()},
			{"From", details.Names[p.Sender].GetName()}, {"To", details.Names[p.Recipient].GetName()}, {"Price", price(p.Price)},
			{"Sent", output.Time(p.SentAt)}, {"Expires", output.Time(p.ExpiresAt)}, {"Message", p.Message},
		}, details.Snapshot.Data)
	}
	return operate(a, taking("show ID", "Show a parcel and what it holds"), tables,
		func(ctx context.Context, c *admin.Commands, args []string) (*adminapi.HolderDetails, error) {
			id, _ := strconv.ParseInt(args[0], 10, 64) // no parcel is 0
			details, err := c.GetHolder(ctx, &adminapi.HolderRequest{Key: id})
			if api.RefusalOf(err) != nil || err == nil && details.Snapshot.GetParcel() == nil {
				return nil, fmt.Errorf("there is no parcel %q", args[0])
			}
			return details, err
		})
}

func price(money *api.Money) string {
	if money == nil {
		return ""
	}
	return number(money.Amount) + " " + money.Currency
}
