package realm

import (
	"context"
	"slices"

	"github.com/jackc/pgx/v5"

	"github.com/nexus/nexus/api"
	"github.com/nexus/nexus/internal/rules"
	"github.com/nexus/nexus/models/account"
	"github.com/nexus/nexus/models/realm"
	"github.com/nexus/nexus/repo"
	"github.com/nexus/nexus/repo/content"
	"github.com/nexus/nexus/repo/internal/bulk"
)

var (
	keys         = bulk.Of[realm.Key]()
	wallets      = bulk.Of[account.Wallet]()
	items        = bulk.Of[realm.Item]()
	parcels      = bulk.Of[realm.Parcel]()
	hostRows     = bulk.Of[realm.Host]()
	lapsedClaims = bulk.Of[realm.LapsedClaim]()
)

// locking says what to do about a key that another transaction holds.
type locking string

const (
	skipLocked   locking = ` FOR NO KEY UPDATE SKIP LOCKED`
	waitForLocks locking = ` FOR NO KEY UPDATE`
	noLocks      locking = ``
)

// source reads facts for the rules. Under READ COMMITTED each statement takes a new snapshot,
// so what is read after a lock includes all that the lock's last holder wrote.
type source struct {
	ctx      context.Context
	sender   repo.Sender
	ids      *repo.IDs
	accounts *Store // nil unless they have a database of their own
	locking  locking
	keys     *bulk.Locked[realm.Key]
	items    *bulk.Locked[realm.Item] // under their holders' locks
	// afterLocks adds statements to the next Read.
	afterLocks func(*pgx.Batch)
}

func (s *Store) newWorkspace(ctx context.Context, sender repo.Sender, locking locking, requests int) (*rules.Workspace, *source) {
	options := s.options
	options.Steady = s.db.SteadyFor(options.Lease)
	source := &source{ctx: ctx, sender: sender, ids: s.ids, accounts: s.accounts, locking: locking, keys: keys.Locked(requests), items: items.Locked(2 * requests)}
	return rules.New(source, options, requests), source
}

func (s *source) NewID() (int64, error) { return s.ids.Next(s.ctx) }

func (s *source) Read(facts *rules.Facts) error {
	batch := &pgx.Batch{}
	locked := s.lock(batch, facts)
	if facts.Now.IsZero() {
		batch.Queue(`SELECT now()`).QueryRow(func(row pgx.Row) error { return row.Scan(&facts.Now) })
	}
	if s.afterLocks != nil {
		s.afterLocks(batch)
		s.afterLocks = nil
	}
	readOrders(batch, facts)
	s.readItems(batch, facts)
	for _, table := range mapTables {
		table.readEntries(batch, facts)
	}
	readRevisions(batch, facts)
	s.readAccounts(batch, facts)
	readAudiences(batch, facts)
	readCharacters(batch, facts)
	readGuildsAndPlots(batch, facts)
	readParcels(batch, facts)
	content.ReadTemplates(batch, facts.Templates.Wanted(), facts.Templates.Put)
	readRows(batch, hostRows, &facts.Hosts, "id", func(h *realm.Host) int64 { return h.ID })
	if hosts := facts.LapsedClaims.Wanted(); len(hosts) > 0 {
		lapsedClaims.Select(batch, func(claim *realm.LapsedClaim) { rules.Append(&facts.LapsedClaims, claim.HostID, *claim) }, `WHERE host_id = ANY($1)`, hosts)
	}
	readValues(batch, &facts.Counters, `SELECT name, value FROM realm.counters WHERE name = ANY($1)`)
	if err := s.sender.Send(batch); err != nil {
		return err
	}
	if s.locking == waitForLocks || len(*locked) == len(facts.Keys.Wanted()) {
		return nil
	}
	return s.findSkipped(facts, *locked)
}

// lock queues the locking of the wanted keys, in order, and returns where those that it gets are listed.
func (s *source) lock(batch *pgx.Batch, facts *rules.Facts) *[]int64 {
	var accounts, others, locked []int64
	for _, id := range facts.Keys.Wanted() {
		if api.IsAccount(id) {
			accounts = append(accounts, id)
		} else {
			others = append(others, id)
		}
	}
	if len(accounts) > 0 {
		wallets.Select(batch, func(wallet *account.Wallet) {
			facts.Keys.Put(wallet.AccountID, walletKey(wallet))
			facts.Entitlements.Put(wallet.AccountID, wallet.Entitlements)
			locked = append(locked, wallet.AccountID)
		}, `WHERE account_id = ANY($1) ORDER BY account_id`+string(s.locking), accounts)
	}
	if len(others) > 0 {
		s.keys.Select(batch, func(key *realm.Key) {
			facts.Keys.Put(key.ID, key)
			locked = append(locked, key.ID)
		}, `WHERE id = ANY($1) ORDER BY id`+string(s.locking), others)
	}
	return &locked
}

// findSkipped tells the keys that another transaction holds from those that do not exist.
func (s *source) findSkipped(facts *rules.Facts, locked []int64) error {
	missed := slices.DeleteFunc(slices.Clone(facts.Keys.Wanted()), func(id int64) bool {
		_, found := slices.BinarySearch(locked, id)
		return found
	})
	batch := &pgx.Batch{}
	var id int64
	each(batch, `SELECT id FROM realm.keys WHERE id = ANY($1) UNION ALL SELECT account_id FROM account.wallets WHERE account_id = ANY($1)`,
		[]any{missed}, []any{&id}, func() { facts.Locked[id] = true })
	return s.sender.Send(batch)
}

// walletKey lets an account take part in a transfer as any other key does.
func walletKey(wallet *account.Wallet) *realm.Key {
	return &realm.Key{ID: wallet.AccountID, Kind: realm.KindAccount, Currencies: wallet.Currencies, Amounts: wallet.Amounts}
}

// readRows queues the reading of the rows that a view wants, by one column.
func readRows[M any](batch *pgx.Batch, table *bulk.Table[M], view *rules.View[int64, *M], column string, keyOf func(*M) int64) {
	if len(view.Wanted()) > 0 {
		table.Select(batch, func(row *M) { view.Put(keyOf(row), new(*row)) }, `WHERE `+column+` = ANY($1)`, view.Wanted())
	}
}

// readValues queues a query that takes the keys which a view wants, and gives each key with its value.
func readValues[K comparable, V any](batch *pgx.Batch, view *rules.View[K, V], query string) {
	readPairs(batch, view.Wanted(), query, view.Put)
}

// readLists is readValues for a query that gives a row for each element of a key's list.
func readLists[K comparable, E any](batch *pgx.Batch, view *rules.View[K, []E], query string) {
	readPairs(batch, view.Wanted(), query, func(key K, element E) { rules.Append(view, key, element) })
}

func readPairs[K, V any](batch *pgx.Batch, wanted []K, query string, found func(K, V)) {
	if len(wanted) > 0 {
		var key K
		var value V
		each(batch, query, []any{wanted}, []any{&key, &value}, func() { found(key, value) })
	}
}

func (s *source) readItems(batch *pgx.Batch, facts *rules.Facts) {
	if wanted := facts.Items.Wanted(); len(wanted) > 0 {
		s.items.Select(batch, func(item *realm.Item) { facts.Items.Put(item.ID, item) }, `WHERE id = ANY($1)`, wanted)
	}
	if wanted := facts.Holdings.Wanted(); len(wanted) > 0 {
		s.items.Select(batch, func(item *realm.Item) {
			facts.Items.Put(item.ID, item)
			rules.Append(&facts.Holdings, item.HolderID, item.ID)
		}, `WHERE holder_id = ANY($1)`, wanted)
	}
	if wanted := facts.Contents.Wanted(); len(wanted) > 0 {
		holders, parents := make([]int64, len(wanted)), make([]int64, len(wanted))
		for i, container := range wanted {
			holders[i], parents[i] = container.Holder, container.Parent
		}
		s.items.Select(batch, func(item *realm.Item) {
			facts.Items.Put(item.ID, item)
			rules.Append(&facts.Contents, rules.Container{Holder: item.HolderID, Parent: item.ParentID}, item.ID)
		}, `JOIN unnest($1::bigint[], $2::bigint[]) AS u (holder, parent) ON holder_id = ANY (ARRAY[holder]) AND parent_id = parent`, holders, parents)
	}
	if wanted := facts.Slots.Wanted(); len(wanted) > 0 {
		holders, parents, names := make([]int64, len(wanted)), make([]int64, len(wanted)), make([]string, len(wanted))
		for i, slot := range wanted {
			holders[i], parents[i], names[i] = slot.Holder, slot.Parent, slot.Name
		}
		var n, id int64
		each(batch, `SELECT n, id FROM unnest($1::bigint[], $2::bigint[], $3::text[]) WITH ORDINALITY AS u (holder_id, parent_id, slot, n)
			CROSS JOIN LATERAL (SELECT id FROM realm.items WHERE (holder_id, parent_id, slot) = (u.holder_id, u.parent_id, u.slot) LIMIT 1) AS found`,
			[]any{holders, parents, names}, []any{&n, &id}, func() { facts.Slots.Put(wanted[n-1], id) })
	}
}

// each queues a query, and calls found after scanning each of its rows into targets.
func each(batch *pgx.Batch, query string, args, targets []any, found func()) {
	batch.Queue(query, args...).Query(func(rows pgx.Rows) error {
		_, err := pgx.ForEachRow(rows, targets, func() error {
			found()
			return nil
		})
		return err
	})
}
