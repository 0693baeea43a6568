package console_test

import (
	"flag"
	"fmt"
	"html"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

var population = flag.Int("characters", 1_000_000, "how many characters BenchmarkPages fills its realm with")

const pageTarget = 100 * time.Millisecond

// Where the ids of each kind of row start, clear of those that the node hands out.
const (
	accounts   = 1000
	characters = 20_000_000_000
	guilds     = 21_000_000_000
	parcels    = 22_000_000_000
	items      = 30_000_000_000
)

// populate fills every table that a page reads. A tenth of the characters are deleted and a fiftieth online. The first
// guild has a hundredth of them and the older half of the ledger, and one operator has the older half of the audit.
func (r *testRealm) populate(size int) {
	const key = `INSERT INTO realm.keys (id, account_id, host_id, epoch, version, transfer_version, reserved_for, item_count, kind)`
	const move = `INSERT INTO realm.ledger (at, operation, source_id, target_id, item_id, amount, kind, asset, reason)`
	given := fmt.Sprintf(`WITH each (size, accounts, characters, guilds, parcels, items, n) AS (
		SELECT %d, %d, %d, %d, %d, %d, n FROM generate_series(1, %[1]d) AS n) `, size, accounts, characters, guilds, parcels, items)
	for _, statement := range []string{
		`INSERT INTO account.accounts (id, username, email, scheme, role, created_at)
			SELECT accounts + n, 'player' || n, 'mail' || n || '@example.com', '', 'Regular', now() FROM each`,
		`INSERT INTO account.wallets SELECT accounts + n FROM each`,
		`INSERT INTO account.suspensions (account_id, starts_at, reason, imposed_by) SELECT accounts + n, now(), 'botting', 'gm' FROM each WHERE n % 100 = 7`,
		`INSERT INTO realm.hosts SELECT n, 'zone-8-' || n, '', 100, now(), now() + '1 day' FROM each WHERE n <= size / 1000 + 1`,
		key + ` SELECT characters + n, accounts + n, CASE n % 50 WHEN 5 THEN n / 1000 + 1 ELSE 0 END, 0, 0, 0, 0, 3,
			CASE n % 10 WHEN 3 THEN 'deleted character' ELSE 'character' END FROM each`,
		`INSERT INTO realm.characters SELECT c.* FROM each JOIN realm.characters AS model ON name = 'Hero', jsonb_populate_record(model, jsonb_build_object(
			'id', characters + n, 'account_id', accounts + n, 'name', 'Knight' || n, 'deleted_at', CASE n % 10 WHEN 3 THEN now() END)) AS c`,
		`INSERT INTO realm.items (id, holder_id, parent_id, count, durability, slot, definition)
			SELECT items + 3 * n + slot, characters + n, 0, 1, 0, slot, 'sword' FROM each, generate_series(0, 2) AS slot`,
		key + ` SELECT guilds + n / 50, 0, 0, 0, 0, 0, 0, 0, 'guild' FROM each WHERE n % 50 = 0 OR n = 1`,
		`INSERT INTO realm.guilds SELECT guilds + n / 50, 'Order ' || n FROM each WHERE n % 50 = 0 OR n = 1`,
		`INSERT INTO realm.guild_members SELECT characters + n, guilds + CASE WHEN n <= size / 100 THEN 0 ELSE n / 50 END, 'Member' FROM each`,
		key + ` SELECT parcels + n, 0, 0, 0, 0, 0, 0, 0, 'parcel' FROM each WHERE n % 5 = 0`,
		`INSERT INTO realm.parcels SELECT parcels + n, 'SENT', characters + n - 1, characters + n, 'mail', '', '', 0, now(), now() + '30 days'
			FROM each WHERE n % 5 = 0`,
		`INSERT INTO realm.scenes (character_id, party_id, host_id, handle, difficulty, population, private, world, name, type, status)
			SELECT 0, 0, n / 1000 + 1, n, 0, 10, false, 'world' || n % 3, 'dungeon' || n % 7, 'dungeon', 'READY' FROM each WHERE n % 100 = 0`,
		move + ` SELECT now(), uuidv7(), characters + n, guilds, NULL, 1, 'currency', 'gold', '' FROM each`,
		move + ` SELECT now(), uuidv7(), 0, characters + n, items + 3 * n, 1, 'item', 'sword', 'loot' FROM each`,
		`INSERT INTO realm.points (character_id, at, epoch, ledger_mark, level, operation, items, cause, name)
			SELECT characters + n, now(), 1, 0, 1, uuidv7(), 0, 'logout', 'Knight' || n FROM each`,
		`INSERT INTO ops.audit (at, actor, channel, action, target, key_id, outcome)
			SELECT now(), CASE WHEN n < size / 2 THEN 'retired' ELSE 'gm' || n % 20 END, 'cli',
				CASE WHEN n < size / 2 THEN 'account.lock' ELSE 'account.unlock' END, 'player' || n, accounts + n, 'done' FROM each`,
	} {
		r.sql(given + statement)
	}
	r.sql(`VACUUM ANALYZE`)
}

// crowdedStops are the pages that have to pick a few rows from among the many.
func crowdedStops(size int) []stop {
	middle := int64(size / 20 * 10)
	return []stop{
		{"find-common", "find?q=knight", "Knight1"},
		{"accounts-newest", "accounts", fmt.Sprint("player", size)},
		{"accounts-later", fmt.Sprint("accounts?cursor=", accounts+middle), fmt.Sprint("player", middle-1)},
		{"accounts-by-name", "accounts?q=player", "player1"},
		{"accounts-by-email", "accounts?q=mail", "player1"},
		{"characters-later", "characters?cursor=0:Knight5", "Knight5"},
		{"characters-by-name", "characters?q=knight7", "Knight7"},
		{"characters-all-deleted", "characters?deleted=on", "Knight1"},
		{"characters-of-account", "characters?account=player50", "Knight50"},
		{"character-in-largest-guild", at("characters", characters+1), "Order 1"},
		{"guilds-all", "guilds", "Order 1"},
		{"guild-largest", at("guilds", guilds), "Knight1"},
		{"ledger-longest", at("keys", guilds, "ledger"), "gold"},
		{"ledger-later", at("keys", guilds, fmt.Sprint("ledger?cursor=", size/10)), "gold"},
		{"item-old", at("items", items+3), "Knight1"},
		{"parcels-all", "parcels", "mail"},
		{"hosts-by-name", "hosts?q=zone-8", "zone-8-1"},
		{"scenes-all", "scenes", "dungeon"},
		{"scenes-by-name", "scenes?q=crypt", "crypt"},
		{"audit-by-actor", "audit?actor=retired", "player"},
		{"audit-later", fmt.Sprint("audit?actor=retired&cursor=", size/10), "player"},
		{"audit-by-action", "audit?action=account.lock", "player"},
		{"audit-by-both", "audit?actor=retired&action=account.unlock", "retired"},
		{"audit-by-key", fmt.Sprint("audit?key=", accounts+7), "player7"},
		{"audit-by-target", "audit?q=player", "player1"},
	}
}

func TestALargeGuildListsEachMemberOnce(t *testing.T) {
	t.Parallel()
	const size = 450
	r := newRealm(t)
	r.populate(size)
	r.sql(`UPDATE realm.guild_members SET guild_id = ? WHERE NOT bystander(character_id)`, guilds)
	browser, next := r.signIn("gm"), regexp.MustCompile(`rel="next" href="(.*?)"`)
	var listed []string
	pages := 0
	for link := []string{"", ""}; link != nil; pages++ {
		page := browser.get(at("guilds", guilds) + html.UnescapeString(link[1])).html
		members, _, _ := strings.Cut(page, "Bank")
		listed, link = append(listed, regexp.MustCompile(`>Knight\d+<`).FindAllString(members, -1)...), next.FindStringSubmatch(page)
	}
	assert.Equal(t, 3, pages)
	assert.Len(t, listed, size)
	assert.Len(t, slices.Compact(slices.Sorted(slices.Values(listed))), size)
}

// BenchmarkPages loads every page of a crowded realm over HTTP, and fails if one's median misses the target.
func BenchmarkPages(b *testing.B) {
	require.GreaterOrEqual(b, *population, 1000, "-characters")
	r := newRealm(b)
	r.populate(*population)
	stops, browser := append(r.tour(), crowdedStops(*population)...), r.signIn("root")
	for _, stop := range stops {
		b.Run(stop.name, func(b *testing.B) {
			browser.t = b
			var page reply
			var times []time.Duration
			for b.Loop() {
				start := time.Now()
				page = browser.get(stop.path)
				times = append(times, time.Since(start))
			}
			require.Equal(b, http.StatusOK, page.status)
			require.Contains(b, html.UnescapeString(page.html), stop.says)
			slices.Sort(times)
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(times[len(times)/2].Seconds()*1000, "ms-median")
			b.ReportMetric(times[len(times)-1].Seconds()*1000, "ms-worst")
			assert.Less(b, times[len(times)/2], pageTarget)
		})
	}
}
