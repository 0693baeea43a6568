package state

import (
	"context"
	"slices"

	"github.com/jackc/pgx/v5"

	"github.com/nexus/nexus/api"
	"github.com/nexus/nexus/models/account"
	"github.com/nexus/nexus/models/realm"
	"github.com/nexus/nexus/repo"
	"github.com/nexus/nexus/repo/bulk"
	"github.com/nexus/nexus/repo/content"
	"github.com/nexus/nexus/repo/state/rules"
)

var (
	keys     = bulk.Of[realm.Key]()
	wallets  = bulk.Of[account.Wallet]()
	items    = bulk.Of[realm.Item]()
	parcels  = bulk.Of[realm.Parcel]()
	hosts    = bulk.Of[realm.Host]()
	counters = bulk.Of[realm.Counter]()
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
	s.readItems(batch, facts)
	readEntryNames(batch, facts)
	s.readStandings(batch, facts)
	readAccounts(batch, facts)
	content.ReadTemplates(batch, facts.Templates.Wanted(), facts.Templates.Put)
	readByID(batch, parcels, &facts.Parcels, func(p *realm.Parcel) int64 { return p.ID })
	if wanted := facts.Mailboxes.Wanted(); len(wanted) > 0 {
		var recipient int64
		var waiting int
		each(batch, `SELECT recipient_id, count(*) FROM realm.parcels WHERE recipient_id = ANY($1) GROUP BY recipient_id`,
			[]any{wanted}, []any{&recipient, &waiting}, func() { facts.Mailboxes.Put(recipient, waiting) })
	}
	readByID(batch, hosts, &facts.Hosts, func(h *realm.Host) int64 { return h.ID })
	if len(facts.Counters.Wanted()) > 0 {
		counters.Select(batch, func(c *realm.Counter) { facts.Counters.Put(c.Name, c.Value) }, `WHERE name = ANY($1)`, facts.Counters.Wanted())
	}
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

func readByID[M any](batch *pgx.Batch, table *bulk.Table[M], view *rules.View[int64, *M], id func(*M) int64) {
	if len(view.Wanted()) > 0 {
		table.Select(batch, func(row *M) { view.Put(id(row), new(*row)) }, `WHERE id = ANY($1)`, view.Wanted())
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

func readAccounts(batch *pgx.Batch, facts *rules.Facts) {
	var account, character int64
	if wanted := facts.Online.Wanted(); len(wanted) > 0 {
		each(batch, `SELECT online_account, id FROM realm.keys WHERE online_account = ANY($1)`,
			[]any{wanted}, []any{&account, &character}, func() { facts.Online.Put(account, character) })
	}
	if wanted := facts.Rosters.Wanted(); len(wanted) > 0 {
		var slot int32
		each(batch, `SELECT account_id, slot FROM realm.characters WHERE account_id = ANY($1) AND deleted_at IS NULL ORDER BY account_id, slot`,
			[]any{wanted}, []any{&account, &slot}, func() { rules.Append(&facts.Rosters, account, slot) })
	}
	if wanted := facts.Names.Wanted(); len(wanted) > 0 {
		var name string
		each(batch, `SELECT u.name, c.id FROM unnest($1::text[]) AS u (name)
			CROSS JOIN LATERAL (SELECT id FROM realm.characters WHERE name = u.name AND deleted_at IS NULL LIMIT 1) AS c`,
			[]any{wanted}, []any{&name, &character}, func() { facts.Names.Put(name, character) })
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
