package queries

import (
	"cmp"
	"context"
	"encoding/base64"
	"encoding/json"
	"slices"
	"time"

	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/nexus/nexus/api"
	"github.com/nexus/nexus/models/realm"
	"github.com/nexus/nexus/repo"
)

// The feed gives entries in the order of their ids. An id that is missing belongs to a transaction that has
// rolled back, or to one that may yet commit, and the feed passes it only once it knows which.
//
// A transaction locks the ledger's table before it takes an id, and until it ends. So when all that held that lock
// at some moment have ended, no entry can appear below one that was seen before that moment. Unlike a column of
// transaction ids, this costs a trade nothing, survives a dump, and waits for no transaction that leaves the ledger alone.

// writersPatience is how long one call waits for the ledger's writers. Its cursor carries on from there.
const writersPatience = 200 * time.Millisecond

// A ledgerCursor is how far a reader has got. Readers store it, so a field keeps its name.
type ledgerCursor struct {
	RecoveredAt int64 `json:"r"` // tells databases apart, and the histories of one
	Accounts    bool  `json:"s,omitzero"`
	After       int64 `json:"a"`
	// No entry can appear below Horizon once the transactions in Awaited have ended.
	Horizon int64    `json:"h,omitzero"`
	Awaited []string `json:"w,omitempty"`
}

// ReadLedger gives the entries that follow a cursor.
func (s Service) ReadLedger(ctx context.Context, request *api.ReadLedgerRequest) (*api.LedgerEntries, error) {
	cursor, refusal := readLedgerCursor(request)
	if refusal != nil {
		return nil, refusal
	}
	db := s.db
	if request.Accounts {
		if db = db.Accounts(); db == s.db {
			return nil, api.Refuse(api.Code_INVALID, "accounts", "must be left out: this realm's own ledger has its accounts' entries")
		}
	}
	before, err := ledgerBoundsOf(ctx, db)
	if err != nil {
		return nil, err
	}
	if request.Cursor == "" {
		cursor.RecoveredAt, cursor.Accounts, cursor.After = before.RecoveredAt, request.Accounts, cmp.Or(request.After, before.Pruned)
	}
	limit := int(cmp.Or(request.Limit, api.DefaultPageSize))
	entries, err := cursor.read(ctx, db, limit)
	if err != nil {
		return nil, err
	}
	// Read last, so that it shows any pruning that the entries do.
	switch now, err := ledgerBoundsOf(ctx, db); {
	case err != nil:
		return nil, err
	case cursor.RecoveredAt != now.RecoveredAt || cursor.Accounts != request.Accounts:
		return nil, api.Refuse(api.Code_STALE_CURSOR, "cursor",
			"is of another ledger, or from before a recovery, which may have undone entries up to its last, %d: start again with `after`", cursor.After)
	case cursor.After < now.Pruned:
		return nil, api.Refuse(api.Code_EXPIRED, "cursor", "is at entry %d, and those up to %d have been pruned unread: start again without it", cursor.After, now.Pruned)
	}
	return cursor.page(entries, limit)
}

func readLedgerCursor(request *api.ReadLedgerRequest) (cursor ledgerCursor, _ *api.Refusal) {
	if refusal := request.Validate(); refusal != nil || request.Cursor == "" {
		return cursor, refusal
	}
	if text, err := base64.RawURLEncoding.DecodeString(request.Cursor); err != nil || json.Unmarshal(text, &cursor) != nil {
		return cursor, api.Refuse(api.Code_INVALID, "cursor", "is not one that a page of the ledger gave")
	}
	return cursor, nil
}

type ledgerBounds struct{ RecoveredAt, Pruned int64 }

func ledgerBoundsOf(ctx context.Context, db *repo.DB) (ledgerBounds, error) {
	return repo.Scan[ledgerBounds](ctx, db, `SELECT (SELECT value FROM realm.counters WHERE name = ?) AS recovered_at,
		(SELECT value FROM realm.counters WHERE name = ?) AS pruned`, realm.RecoveredAt, realm.LastPrunedEntry)
}

// read returns the next entries that have committed. If ids are missing among them, it tries to settle those.
func (c *ledgerCursor) read(ctx context.Context, db *repo.DB, limit int) ([]realm.LedgerEntry, error) {
	next := func() ([]realm.LedgerEntry, error) {
		return repo.Scan[[]realm.LedgerEntry](ctx, db, `SELECT * FROM realm.ledger WHERE id > ? ORDER BY id LIMIT ?`, c.After, limit)
	}
	entries, err := next()
	if err != nil || c.settled(entries) == len(entries) {
		return entries, err
	}
	if len(c.Awaited) == 0 {
		c.Horizon = entries[len(entries)-1].ID
		if c.Awaited, err = ledgerWriters(ctx, db); err != nil {
			return nil, err
		}
	}
	for pause := time.Millisecond; len(c.Awaited) > 0 && 2*pause < writersPatience; pause *= 2 {
		time.Sleep(pause)
		writers, err := ledgerWriters(ctx, db)
		if err != nil {
			return nil, err
		}
		c.Awaited = slices.DeleteFunc(c.Awaited, func(writer string) bool { return !slices.Contains(writers, writer) })
	}
	return next()
}

// ledgerWriters returns the transactions that may add entries. A standby cannot see its primary's, so it counts as one.
func ledgerWriters(ctx context.Context, db *repo.DB) ([]string, error) {
	return repo.Scan[[]string](ctx, db, `SELECT virtualtransaction FROM pg_locks
		WHERE database = (SELECT oid FROM pg_database WHERE datname = current_database())
		AND relation = 'realm.ledger'::regclass AND mode = 'RowExclusiveLock'
		UNION SELECT 'standby' WHERE pg_is_in_recovery()`)
}

// settled counts the first entries that no other can come before.
func (c *ledgerCursor) settled(entries []realm.LedgerEntry) int {
	last := c.After
	for i, entry := range entries {
		if entry.ID != last+1 && (len(c.Awaited) > 0 || entry.ID > c.Horizon) {
			return i
		}
		last = entry.ID
	}
	return len(entries)
}

// page gives those of the entries that are settled, and moves the cursor past them.
func (c *ledgerCursor) page(entries []realm.LedgerEntry, limit int) (*api.LedgerEntries, error) {
	count := c.settled(entries)
	page := &api.LedgerEntries{More: count == limit || count < len(entries) && len(c.Awaited) == 0}
	for _, e := range entries[:count] {
		// The accounts may be in a sibling realm's database, whose other entries are its own affair.
		if c.After = e.ID; !c.Accounts || api.IsAccount(e.SourceID) || api.IsAccount(e.TargetID) {
			page.Entries = append(page.Entries, &api.LedgerEntry{
				Id: e.ID, At: timestamppb.New(e.At), Operation: e.Operation.String(), From: e.SourceID, To: e.TargetID,
				Kind: string(e.Kind), Asset: e.Asset, Amount: e.Amount, Item: e.ItemID, Into: e.IntoID, Reason: e.Reason,
			})
		}
	}
	if c.After >= c.Horizon {
		c.Horizon, c.Awaited = 0, nil
	}
	text, err := json.Marshal(c)
	page.Cursor = base64.RawURLEncoding.EncodeToString(text)
	return page, err
}
