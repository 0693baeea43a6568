package queries_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/nexus/nexus/api"
	"github.com/nexus/nexus/internal/testkit/repotest"
	"github.com/nexus/nexus/repo"
	"github.com/nexus/nexus/repo/queries"
)

// fillMarket makes listings of 20 definitions under 7 labels, with many ties. A few have ended, and a third are auctions.
func fillMarket(t testing.TB, listings int) *repo.DB {
	db := repotest.New(t)
	// Indexes are quicker to build than to keep up, and no search follows a foreign key.
	require.NoError(t, db.Gorm(t.Context()).Exec(fmt.Sprintf(`DO $$
		DECLARE drops text; creates text;
		BEGIN
			SELECT string_agg('DROP INDEX realm.' || indexname, ';'), string_agg(indexdef, ';') INTO drops, creates
			FROM pg_indexes WHERE tablename = 'parcels' AND indexname <> 'parcels_pkey';
			EXECUTE drops;
			ALTER TABLE realm.parcels DROP CONSTRAINT parcels_id_fkey, SET (autovacuum_enabled = off);
			INSERT INTO realm.parcels (id, status, sender_id, recipient_id, label, message, definition, count,
				price_currency, price_amount, least_bid, sent_at, expires_at)
			SELECT n, 'SENT', 1, 0, 'label' || mod(n, 7), '', 'item' || mod(n, 20), 1, CASE mod(n, 11) WHEN 0 THEN 'gems' ELSE 'gold' END,
				CASE mod(n, 3) WHEN 0 THEN 0 ELSE price END, CASE mod(n, 3) WHEN 0 THEN price ELSE 0 END,
				now(), now() + (mod(n * 31, 97) - 0.5) * interval '1 hour'
			FROM generate_series(1::bigint, %d) AS n, LATERAL (SELECT 1 + mod(n * 7919, 101)) AS p (price);
			SET LOCAL maintenance_work_mem = '256MB';
			EXECUTE creates;
		END $$`, listings)).Error)
	return db
}

// searches has each filter, in each order.
func searches() map[string]*api.SearchListingsRequest {
	all := map[string]*api.SearchListingsRequest{}
	for filter, search := range map[string]*api.SearchListingsRequest{
		"all": {}, "label": {Label: "label3"}, "definition": {Definition: "item5"}, "range": {MinPrice: 40, MaxPrice: 44},
		"every filter": {Label: "label3", Definition: "item5", MinPrice: 10, MaxPrice: 90},
	} {
		for i, order := range []string{"soonest", "latest", "cheapest", "dearest"} {
			r := search.CloneVT()
			if r.ByPrice, r.Descending = i >= 2, i%2 == 1; r.ByPrice || r.MinPrice > 0 {
				r.Currency = "gold"
			}
			all[filter+"/"+order] = r
		}
	}
	return all
}

func TestPagesOfListingsHoldEachMatchOnceAndInOrder(t *testing.T) {
	t.Parallel()
	db := fillMarket(t, 600)
	for name, r := range searches() {
		order := map[bool]string{false: "expires_at %[1]s, id %[1]s", true: "price_amount + least_bid %[1]s, id %[1]s"}[r.ByPrice]
		want, err := repo.Scan[[]int64](t.Context(), db, `SELECT id FROM realm.parcels
			WHERE expires_at > now() AND ? IN ('', label) AND ? IN ('', definition) AND ? IN ('', price_currency)
			AND price_amount + least_bid BETWEEN ? AND coalesce(nullif(?, 0), 1000)
			ORDER BY `+fmt.Sprintf(order, map[bool]string{false: "ASC", true: "DESC"}[r.Descending]), r.Label, r.Definition, r.Currency, r.MinPrice, r.MaxPrice)
		require.NoError(t, err)
		require.NotEmpty(t, want, name)

		var got []int64
		for r.Limit = int32(1 + len(want)/4); ; {
			page, err := queries.New(db).SearchListings(t.Context(), r)
			require.NoError(t, err, name)
			for _, listing := range page.Listings {
				got = append(got, listing.Key)
			}
			if r.After = page.Next; r.After == "" {
				break
			}
		}
		require.Equal(t, want, got, name)
	}
}

func TestABadSearchOfListingsNamesItsField(t *testing.T) {
	for _, bad := range []struct {
		field  string
		search *api.SearchListingsRequest
	}{
		{"currency", &api.SearchListingsRequest{ByPrice: true}},
		{"max_price", &api.SearchListingsRequest{Currency: "gold", MinPrice: 2, MaxPrice: 1}},
		{"after", &api.SearchListingsRequest{After: "nonsense"}},
		{"after", &api.SearchListingsRequest{After: "true.false.1.1"}},
		{"after", &api.SearchListingsRequest{After: "false.false.9223372036854775807.1"}},
		{"limit", &api.SearchListingsRequest{Limit: api.MaxPageSize + 1}},
	} {
		_, err := queries.Service{}.SearchListings(t.Context(), bad.search)
		require.Equal(t, bad.field, api.RefusalOf(err).GetField())
	}
}

// BenchmarkSearchListings reads a first page and the one after it in turn, from a table that has no statistics.
func BenchmarkSearchListings(b *testing.B) {
	for _, size := range []int{10_000, 1_000_000} {
		b.Run(fmt.Sprint(size), func(b *testing.B) {
			service := queries.New(fillMarket(b, size))
			for name, r := range searches() {
				b.Run(name, func(b *testing.B) {
					for b.Loop() {
						page, err := service.SearchListings(b.Context(), r)
						require.NoError(b, err)
						if r.After == "" {
							r.After = page.Next
						} else {
							r.After = ""
						}
					}
				})
			}
		})
	}
}
