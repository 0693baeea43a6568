package cmd

import (
	"time"

	"github.com/google/uuid"
	"github.com/spf13/cobra"
	"gorm.io/gorm"

	"github.com/nexus/nexus/api"
	"github.com/nexus/nexus/internal/output"
	"github.com/nexus/nexus/models/realm"
	"github.com/nexus/nexus/repo"
	"github.com/nexus/nexus/repo/ledger"
	"github.com/nexus/nexus/repo/page"
)

func (a *app) ledgerCommand() *cobra.Command {
	var item, key int64
	var request *api.PageRequest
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
					entries, err = follow(db, id, page.From(request))
					return err
				})
				if err != nil {
					return err
				}
				found := ledgerPage{page.Map(entries, lineOf), entries.Next}
				return show(cmd, found, output.List(found.Entries, func(e ledgerLine) []string {
					return []string{
						e.At.Format(time.RFC3339), string(e.Kind), idOrBlank(e.SourceID), idOrBlank(e.TargetID),
						number(e.Amount), e.Asset, idOrBlank(e.ItemID), idOrBlank(e.IntoID), e.Reason,
					}
				}, "WHEN", "KIND", "FROM", "TO", "AMOUNT", "OF", "ITEM", "INTO", "REASON"))
			})
		},
	}
	command.Flags().Int64Var(&item, "item", 0, "the item's `id`")
	command.Flags().Int64Var(&key, "key", 0, "the `id` of a character, account, guild, plot, parcel or world key")
	request = addPageFlags(command)
	addJSONFlag(command)
	command.MarkFlagsOneRequired("item", "key")
	command.MarkFlagsMutuallyExclusive("item", "key")
	return command
}

type ledgerPage struct {
	Entries []ledgerLine `json:"entries"`
	Next    string       `json:"next"`
}

func (p ledgerPage) GetNext() string { return p.Next }

// A ledgerLine is an entry as JSON. As in the API, 64-bit numbers are strings, so that no reader rounds them.
type ledgerLine struct {
	ID        int64            `json:"id,string"`
	At        time.Time        `json:"at"`
	Operation uuid.UUID        `json:"operation"`
	SourceID  int64            `json:"from,string"`
	TargetID  int64            `json:"to,string"`
	ItemID    int64            `json:"item,string"`
	IntoID    int64            `json:"into,string"`
	Amount    int64            `json:"amount,string"`
	Kind      realm.LedgerKind `json:"kind"`
	Asset     string           `json:"asset"`
	Reason    string           `json:"reason"`
}

func lineOf(entry realm.LedgerEntry) ledgerLine {
	entry.At = entry.At.UTC()
	return ledgerLine(entry)
}
