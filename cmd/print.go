package cmd

import (
	"fmt"
	"maps"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/schollz/progressbar/v3"
	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/nexus/nexus/api"
	adminapi "github.com/nexus/nexus/api/admin"
	"github.com/nexus/nexus/internal/output"
)

// addJSONFlag lets a command use show.
func addJSONFlag(cmd *cobra.Command) { cmd.Flags().Bool("json", false, "print JSON") }

// show prints a value as JSON if that was asked for, and else the tables.
// If the value is a page with more to come, it tells people how to go on.
func show(cmd *cobra.Command, value any, tables ...output.Table) error {
	if asJSON, _ := cmd.Flags().GetBool("json"); asJSON {
		return output.JSON(cmd.OutOrStdout(), value)
	}
	err := output.Tables(cmd.OutOrStdout(), tables...)
	if paged, ok := value.(interface{ GetNext() string }); ok && paged.GetNext() != "" {
		fmt.Fprintln(cmd.ErrOrStderr(), "There is more: add --cursor", shellQuote(output.Safe(paged.GetNext())))
	}
	return err
}

// shellQuote makes text safe to paste, since a cursor may hold a player's name.
func shellQuote(text string) string { return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'" }

// addPageFlags adds --limit and --cursor, and returns the request that they fill.
func addPageFlags(cmd *cobra.Command) *adminapi.PageRequest {
	request := new(adminapi.PageRequest)
	cmd.Flags().Int32Var(&request.Limit, "limit", api.DefaultPageSize, "`rows` on a page")
	cmd.Flags().StringVar(&request.Cursor, "cursor", "", "where the page before ended")
	return request
}

// searching makes cmd a listing whose one optional argument is the prefix to search for.
func searching(cmd *cobra.Command) *adminapi.PageRequest {
	request := addPageFlags(cmd)
	cmd.Args, cmd.ValidArgsFunction = cobra.MaximumNArgs(1), cobra.NoFileCompletions
	cmd.PreRun = func(_ *cobra.Command, args []string) { request.Prefix = optional(args, 0) }
	return request
}

func number[N ~int32 | ~uint32 | ~int64](n N) string { return strconv.FormatInt(int64(n), 10) }

func idOrBlank(id int64) string {
	if id == 0 {
		return ""
	}
	return number(id)
}

func each[T any](items []T, text func(T) string) []string {
	texts := make([]string, len(items))
	for i, item := range items {
		texts[i] = text(item)
	}
	return texts
}

// withHoldings adds a key's currencies to the table that describes it, and its items as another.
func withHoldings(table output.Table, data *api.Data) []output.Table {
	for _, currency := range slices.Sorted(maps.Keys(data.GetCurrencies())) {
		table = append(table, []string{"Currency", number(data.Currencies[currency]) + " " + currency})
	}
	if len(data.GetItems()) == 0 {
		return []output.Table{table}
	}
	return []output.Table{table, output.List(data.Items, func(item *api.Item) []string {
		return []string{number(item.Id), item.Definition, number(item.Count), item.Slot, idOrBlank(item.Parent)}
	}, "ITEM", "DEFINITION", "COUNT", "SLOT", "INSIDE")}
}

// addProgressFlag lets a command use newProgress.
func addProgressFlag(cmd *cobra.Command) {
	cmd.Flags().Bool("progress", term.IsTerminal(int(os.Stderr.Fd())), "draw a progress bar (the default on a terminal)")
}

// A progress is a bar on standard error, which appears when it first has something to show.
type progress struct {
	cmd   *cobra.Command
	label string
	bar   *progressbar.ProgressBar
}

func newProgress(cmd *cobra.Command, label string) *progress {
	return &progress{cmd: cmd, label: label}
}

func (p *progress) set(done, total int) {
	if wanted, _ := p.cmd.Flags().GetBool("progress"); !wanted {
		return
	}
	if p.bar == nil {
		p.bar = progressbar.NewOptions(total, progressbar.OptionSetWriter(p.cmd.ErrOrStderr()),
			progressbar.OptionSetDescription(p.label), progressbar.OptionThrottle(100*time.Millisecond))
	}
	_ = p.bar.Set(done) // the work goes on if its bar cannot be drawn
}

// end fills the bar if the work succeeded, and leaves its line.
func (p *progress) end(err error) {
	if p.bar == nil {
		return
	}
	if err == nil {
		_ = p.bar.Finish()
	}
	p.cmd.PrintErrln()
}
