package queries

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/nexus/nexus/api"
	models "github.com/nexus/nexus/models/realm"
	"github.com/nexus/nexus/repo"
	"github.com/nexus/nexus/repo/internal/bulk"
	"github.com/nexus/nexus/repo/realm"
)

const (
	// askingPrice is spelt as in the indexes.
	askingPrice = `coalesce(nullif(price_amount, 0), greatest(bid, least_bid))`
	// walkedPerRow bounds a page's work, when a filter that its index lacks turns most listings down.
	walkedPerRow = 10
	// lastMicrosecond is far beyond any listing's end, and within what PostgreSQL can compare.
	lastMicrosecond = 1 << 60
	// noSorting keeps a planner that has no statistics from reading all of a label's listings to sort them.
	noSorting = `SELECT set_config('enable_sort', 'off', true), set_config('enable_incremental_sort', 'off', true)`
)

var parcels = bulk.Of[models.Parcel]()

// A marketPlace is a listing's place in an order: its price or the microsecond of its end, and then its key.
type marketPlace struct{ rank, key int64 }

// cursorFormat names the order too, so that a cursor of another is refused.
func cursorFormat(r *api.SearchListingsRequest) string {
	return fmt.Sprintf("%t.%t.%%d.%%d", r.ByPrice, r.Descending)
}

// SearchListings gives a page of what is for sale.
func (s Service) SearchListings(ctx context.Context, request *api.SearchListingsRequest) (*api.Listings, error) {
	if refusal := request.Validate(); refusal != nil {
		return nil, refusal
	}
	limit := int(cmp.Or(request.Limit, api.DefaultPageSize))
	query, args, refusal := walkListings(request, limit)
	if refusal != nil {
		return nil, refusal
	}
	page := &api.Listings{}
	err := s.db.Pipeline(ctx, repo.Reading, func(sender repo.Sender) (*pgx.Batch, error) {
		var keys []int64
		found := make(map[int64]*api.Listing, limit)
		walk, read := &pgx.Batch{}, &pgx.Batch{}
		walk.Queue(noSorting)
		walk.Queue(query, args...).Query(func(rows pgx.Rows) error {
			var at marketPlace
			var matches, last bool
			_, err := pgx.ForEachRow(rows, []any{&at.rank, &at.key, &matches, &last}, func() error {
				if matches {
					found[at.key] = &api.Listing{Key: at.key}
					keys, page.Listings = append(keys, at.key), append(page.Listings, found[at.key])
				}
				if last || len(keys) == limit {
					page.Next = fmt.Sprintf(cursorFormat(request), at.rank, at.key)
				}
				return nil
			})
			return err
		})
		err := sender.Send(walk)
		parcels.Select(read, func(row *models.Parcel) {
			listing := found[row.ID]
			listing.Parcel, listing.Definition, listing.Count = realm.ParcelMessage(row), row.Definition, row.Count
		}, `WHERE id = ANY($1)`, keys)
		return read, err
	})
	return page, err
}

// walkListings returns a query that walks a stretch of one index. It gives the matches, and the last of a stretch that it has used up.
func walkListings(r *api.SearchListingsRequest, limit int) (query string, args []any, _ *api.Refusal) {
	arg := func(value any) string {
		args = append(args, value)
		return "$" + strconv.Itoa(len(args))
	}
	indexed, checked := []string{`recipient_id = 0`}, []string{`expires_at > now()`}
	filter := func(column, value string, inIndex bool) {
		switch {
		case value == "":
		case inIndex:
			indexed = append(indexed, column+" = "+arg(value))
		default:
			checked = append(checked, column+" = "+arg(value))
		}
	}
	filter("definition", r.Definition, true)
	filter("label", r.Label, r.Definition == "")
	filter("price_currency", r.Currency, r.ByPrice)
	least, most := askingPrice+" >= "+arg(r.MinPrice), askingPrice+" <= "+arg(cmp.Or(r.MaxPrice, math.MaxInt64))
	checked = append(checked, least, most)

	column, rank, start, stop := `expires_at`, `(extract(epoch FROM sorted) * 1000000)::bigint`, `expires_at > now()`, `true`
	if r.ByPrice {
		column, rank, start, stop = askingPrice, `sorted`, least, most
	}
	direction, beyond := "ASC", ">"
	if r.Descending {
		direction, beyond, start, stop = "DESC", "<", stop, start
	}
	if r.After != "" { // It replaces the other bound on its side, since the index might start from either.
		var after marketPlace
		_, err := fmt.Sscanf(r.After, cursorFormat(r), &after.rank, &after.key)
		var value any = after.rank
		if !r.ByPrice {
			value = time.UnixMicro(after.rank)
		}
		if err != nil || after.rank < 0 || !r.ByPrice && after.rank > lastMicrosecond || fmt.Sprintf(cursorFormat(r), after.rank, after.key) != r.After {
			return "", nil, api.Refuse(api.Code_INVALID, "after", "must be the next of a page in the same order")
		}
		start = fmt.Sprintf("(%s, id) %s (%s, %s)", column, beyond, arg(value), arg(after.key))
	}
	query = fmt.Sprintf(`
		SELECT %[1]s, id, matches, n = %[6]s FROM (
			SELECT %[2]s AS sorted, id, %[3]s AS matches, row_number() OVER (ORDER BY %[2]s %[5]s, id %[5]s) AS n
			FROM realm.parcels WHERE %[4]s ORDER BY %[2]s %[5]s, id %[5]s LIMIT %[6]s) AS walked
		WHERE matches OR n = %[6]s LIMIT %[7]s`,
		rank, column, strings.Join(checked, " AND "), strings.Join(append(indexed, start, stop), " AND "),
		direction, arg(limit*walkedPerRow), arg(limit))
	return query, args, nil
}
