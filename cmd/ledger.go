package cmd

import (
	"context"

	"github.com/spf13/cobra"

	adminapi "github.com/nexus/nexus/api/admin"
	"github.com/nexus/nexus/internal/admin"
	"github.com/nexus/nexus/internal/output"
)

func (a *app) ledgerCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "ledger --item ID | --key ID",
		Short: "Follow the moves of one item or one key, newest first",
		Args:  cobra.NoArgs,
	}
	item := cmd.Flags().Int64("item", 0, "the item's `id`")
	key := cmd.Flags().Int64("key", 0, "the `id` of a character, account, guild, plot, parcel or world key")
	request := addPageFlags(cmd)
	cmd.MarkFlagsOneRequired("item", "key")
	cmd.MarkFlagsMutuallyExclusive("item", "key")
	return operate(a, cmd, ledgerTables, func(ctx context.Context, c *admin.Commands, _ []string) (*adminapi.LedgerPage, error) {
		return c.ListLedger(ctx, &adminapi.ListLedgerRequest{Key: *key, Item: *item, Cursor: request.Cursor, Limit: request.Limit})
	})
}

func ledgerTables(found *adminapi.LedgerPage) []output.Table {
	return []output.Table{output.List(found.Entries, func(e *adminapi.LedgerLine) []string {
		return []string{
			output.Time(e.At), e.Kind, idOrBlank(e.From), idOrBlank(e.To),
			number(e.Amount), e.Asset, idOrBlank(e.Item), idOrBlank(e.Into), e.Reason,
		}
	}, "WHEN", "KIND", "FROM", "TO", "AMOUNT", "OF", "ITEM", "INTO", "REASON")}
}
