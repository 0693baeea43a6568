package cmd

import (
	"maps"
	"slices"

	"github.com/nexus/nexus/api"
	"github.com/nexus/nexus/internal/output"
)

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
