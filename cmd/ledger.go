package cmd

import (
	"fmt"
	"text/tabwriter"
	"time"

	"github.com/spf13/cobra"
	"gorm.io/gorm"

	"github.com/nexus/nexus/models/realm"
	"github.com/nexus/nexus/repo"
	"github.com/nexus/nexus/repo/ledger"
	"github.com/nexus/nexus/repo/page"
)

func (a *app) ledgerCommand() *cobra.Command {
	var item, key int64
	var request page.Request
	command := &cobra.Command{
		Use:   "ledger --item ID | --key ID",
		Short: "Follow the moves of one item or one key, newest first",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			follow, id := ledger.OfKey, key
			if cmd.Flags().Changed("item") {
				follow, id = ledger.OfItem, item
			}
			return a.withDatabase(cmd.Context(), func(db *repo.DB) error {
				var entries page.Of[realm.LedgerEntry]
				err := db.Read(cmd.Context(), func(db *gorm.DB) (err error) {
					entries, err = follow(db, id, request)
					return err
				})
				if err != nil {
					return err
				}
				table := tabwriter.NewWriter(cmd.OutOrStdout(), 0, 0, 2, ' ', 0)
				fmt.Fprintln(table, "WHEN\tKIND\tFROM\tTO\tAMOUNT\tOF\tITEM\tINTO\tREASON")
				for _, e := range entries.Rows {
					fmt.Fprintf(table, "%s\t%s\t%d\t%d\t%d\t%q\t%d\t%d\t%q\n", e.At.UTC().Format(time.RFC3339), e.Kind, e.SourceID, e.TargetID, e.Amount, e.Asset, e.ItemID, e.IntoID, e.Reason)
				}
				if entries.Next != "" {
					fmt.Fprintln(table, "more: --cursor", entries.Next)
				}
				return table.Flush()
			})
		},
	}
	command.Flags().Int64Var(&item, "item", 0, "the item's `id`")
	command.Flags().Int64Var(&key, "key", 0, "the `id` of a character, account, guild, plot, parcel or world key")
	command.Flags().IntVar(&request.Limit, "limit", page.DefaultLimit, "rows on a page")
	command.Flags().StringVar(&request.Cursor, "cursor", "", "where the page before ended")
	command.MarkFlagsOneRequired("item", "key")
	command.MarkFlagsMutuallyExclusive("item", "key")
	return command
}
