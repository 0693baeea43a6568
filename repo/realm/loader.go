package realm

import (
	"github.com/jackc/pgx/v5"

	"github.com/nexus/nexus/api"
	"github.com/nexus/nexus/internal/rules"
	"github.com/nexus/nexus/models/account"
	"github.com/nexus/nexus/models/realm"
)

// depth says how much of a key is loaded.
type depth bool

const (
	whole   depth = true
	outline depth = false // without items and maps
)

// A loader fills the snapshots of many keys, with one statement for each table.
type loader struct {
	depth     depth
	snapshots map[int64]*api.Snapshot
	all       []int64
	byKind    map[realm.Kind][]int64
	byHost    map[int64][]*api.Snapshot
	itemCount int
}

func newLoader(depth depth) *loader { return &loader{depth: depth} }

// loadWhole is a history.Load.
func loadWhole(batch *pgx.Batch, keys ...*realm.Key) map[int64]*api.Snapshot {
	l := newLoader(whole)
	for _, key := range keys {
		l.add(key)
	}
	l.queue(batch)
	return l.snapshots
}

// add returns a key's snapshot, which is filled once the queued statements have run.
func (l *loader) add(key *realm.Key) *api.Snapshot {
	if snapshot := l.snapshots[key.ID]; snapshot != nil {
		return snapshot
	}
	if l.snapshots == nil {
		l.snapshots, l.byKind, l.byHost = map[int64]*api.Snapshot{}, map[realm.Kind][]int64{}, map[int64][]*api.Snapshot{}
	}
	snapshot := &api.Snapshot{Key: key.ID, Data: &api.Data{Currencies: zip(key.Currencies, key.Amounts)}}
	l.snapshots[key.ID], l.all = snapshot, append(l.all, key.ID)
	kind := key.Kind
	if kind == realm.KindDeleted { // operators can still see one
		kind = realm.KindCharacter
	}
	l.byKind[kind] = append(l.byKind[kind], key.ID)
	if key.HostID != 0 {
		l.byHost[key.HostID] = append(l.byHost[key.HostID], snapshot)
	}
	if l.depth == whole {
		snapshot.Data.Items = make([]*api.Item, 0, key.ItemCount)
		l.itemCount += int(key.ItemCount)
	}
	return snapshot
}

func (l *loader) addAll(keys []*realm.Key) (snapshots []*api.Snapshot) {
	for _, key := range keys {
		snapshots = append(snapshots, l.add(key))
	}
	return snapshots
}

// loadAbout says how to load the part of a snapshot that depends on the key's kind.
var loadAbout = map[realm.Kind]func(l *loader, batch *pgx.Batch, ids []int64){
	realm.KindCharacter: (*loader).loadCharacters,
	realm.KindGuild:     (*loader).loadGuilds,
	realm.KindPlot:      (*loader).loadPlots,
	realm.KindParcel:    (*loader).loadParcels,
	realm.KindVault:     (*loader).loadVaults,
	realm.KindWorld: func(l *loader, batch *pgx.Batch, ids []int64) {
		worlds.Select(batch, func(row *realm.World) {
			l.snapshots[row.ID].About = &api.Snapshot_World{World: &api.World{Name: row.Name}}
		}, `WHERE id = ANY($1)`, ids)
	},
	realm.KindAccount: func(l *loader, batch *pgx.Batch, ids []int64) {
		wallets.Select(batch, func(row *account.Wallet) {
			l.snapshots[row.AccountID].About = &api.Snapshot_Account{Account: &api.Holdings{Entitlements: row.Entitlements}}
		}, `WHERE account_id = ANY($1)`, ids)
	},
}

func (l *loader) queue(batch *pgx.Batch) {
	for kind, ids := range l.byKind {
		loadAbout[kind](l, batch, ids)
	}
	l.loadClaims(batch)
	if l.depth == outline || len(l.all) == 0 {
		return
	}
	l.loadItems(batch)
	for _, table := range mapTables {
		table.load(batch, l)
	}
}

func (l *loader) loadClaims(batch *pgx.Batch) {
	if len(l.byHost) == 0 {
		return
	}
	ids := make([]int64, 0, len(l.byHost))
	for id := range l.byHost {
		ids = append(ids, id)
	}
	var live int64
	each(batch, `SELECT id FROM realm.hosts WHERE id = ANY($1) AND lapses_at > now()`, []any{ids}, []any{&live}, func() {
		for _, snapshot := range l.byHost[live] {
			snapshot.Claimed = true
		}
	})
}

func (l *loader) loadItems(batch *pgx.Batch) {
	spare := make([]api.Item, l.itemCount) // one allocation for the batch
	var data *api.Data
	var holder int64
	items.Select(batch, func(row *realm.Item) {
		if row.HolderID != holder {
			holder, data = row.HolderID, l.snapshots[row.HolderID].Data
		}
		if len(spare) == 0 {
			spare = make([]api.Item, 1)
		}
		data.Items, spare = append(data.Items, rules.FillItem(&spare[0], row)), spare[1:]
	}, `WHERE holder_id = ANY($1)`, l.all)
}
