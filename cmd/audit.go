package cmd

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	adminapi "github.com/nexus/nexus/api/admin"
	"github.com/nexus/nexus/internal/admin"
	"github.com/nexus/nexus/internal/output"
)

func (a *app) auditCommand() *cobra.Command {
	list := &cobra.Command{Use: "list [PREFIX]", Short: "List the audit, newest first, or search its targets"}
	request := &adminapi.ListAuditRequest{Page: searching(list)}
	list.Flags().StringVar(&request.Actor, "actor", "", "only what this `caller` did")
	list.Flags().StringVar(&request.Action, "action", "", "only this `action`, such as account.suspend")
	list.Flags().Int64Var(&request.Key, "key", 0, "only what was done to the account or character with this `id`")
	list.Flags().BoolVar(&request.Accounts, "accounts", false, "read the shared accounts database's audit, which has the commands on accounts")
	return group("audit", "See who did what", send(a, list, auditTables, (*admin.Commands).ListAudit, request))
}

func auditTables(found *adminapi.AuditPage) []output.Table {
	return []output.Table{output.List(found.Entries, func(e *adminapi.AuditEntry) []string {
		details := each(slices.Sorted(maps.Keys(e.Details)), func(name string) string { return fmt.Sprintf("%s=%q", name, e.Details[name]) })
		return []string{output.Time(e.At), e.Actor, e.Channel, e.Action, e.Target, e.Outcome, strings.Join(details, " ")}
	}, "WHEN", "WHO", "THROUGH", "ACTION", "TARGET", "OUTCOME", "DETAILS")}
}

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
