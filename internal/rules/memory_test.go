package rules_test

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/google/uuid"

	"github.com/nexus/nexus/api"
	"github.com/nexus/nexus/internal/names"
	"github.com/nexus/nexus/internal/rules"
	"github.com/nexus/nexus/models/realm"
)

const (
	// Tests choose ids from firstChosenID, and the source hands out those from firstFreshID.
	firstChosenID = api.FirstRealmID
	firstFreshID  = firstChosenID + 1_000_000
	firstUnissued = firstFreshID + 1_000_000
)

// tables are a realm's rows. A row is never changed in place, so copies of the tables can share it.
type tables struct {
	Keys         map[int64]*realm.Key
	Items        map[int64]*realm.Item
	Parcels      map[int64]*realm.Parcel
	Characters   map[int64]*realm.Character
	Guilds       map[int64]*realm.Guild
	Members      map[int64]*realm.GuildMember
	Plots        map[int64]*realm.Plot
	Parts        map[int64]*api.Data
	Entitlements map[int64][]string
	Ledger       []*realm.LedgerEntry
	Notices      []*realm.Notice
	Messages     []*realm.Message
	Topics       map[int64][]string
	Sessions     []rules.Session
}

// A memory is a rules.Source that keeps a realm in maps.
type memory struct {
	tables
	options      rules.Options
	now          time.Time
	lastID       int64
	trustedUntil int64
	hosts        map[int64]*realm.Host
	accounts     map[int64]*rules.Account
	templates    map[string]*api.Data
	locked       map[int64]bool // keys that another transaction holds
	orders       map[uuid.UUID]*realm.Order
	extraMembers map[int64]int // counted in a guild's size, so that a test need not make them
}

func newMemory() *memory {
	m := &memory{
		options: rules.Options{Slots: 3, OneOnline: true, Lease: time.Minute, Steady: true, Names: names.Rules{MinLength: 2, MaxLength: 20}},
		now:     time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC), lastID: firstFreshID,
		hosts: map[int64]*realm.Host{}, accounts: map[int64]*rules.Account{}, templates: map[string]*api.Data{},
		locked: map[int64]bool{}, extraMembers: map[int64]int{},
	}
	return m.clone()
}

func copyOf[V any](rows map[int64]V) map[int64]V { return maps.Collect(maps.All(rows)) }

func (m memory) clone() *memory {
	m.tables = tables{
		copyOf(m.Keys), copyOf(m.Items), copyOf(m.Parcels), copyOf(m.Characters), copyOf(m.Guilds), copyOf(m.Members), copyOf(m.Plots),
		copyOf(m.Parts), copyOf(m.Entitlements), slices.Clip(m.Ledger), slices.Clip(m.Notices), slices.Clip(m.Messages), copyOf(m.Topics), slices.Clip(m.Sessions),
	}
	m.orders = maps.Collect(maps.All(m.orders))
	return &m
}

func (m *memory) addAccount(id int64) {
	m.accounts[id], m.Keys[id] = &rules.Account{}, &realm.Key{ID: id, Kind: realm.KindAccount}
}

func (m *memory) NewID() (int64, error) {
	m.lastID++
	return m.lastID, nil
}

func supply[K comparable, V any](view *rules.View[K, V], find func(K) V) {
	for _, key := range view.Wanted() {
		view.Put(key, find(key))
	}
}

func from[K comparable, V any](rows map[K]V) func(K) V { return func(key K) V { return rows[key] } }

// where returns a query for the ids of the rows that match. As in SQL, they come in no order.
func where[K, R any](rows map[int64]*R, match func(K, *R) bool) func(K) []int64 {
	return func(key K) (ids []int64) {
		for id, row := range rows {
			if match(key, row) {
				ids = append(ids, id)
			}
		}
		return ids
	}
}

func first[K any](query func(K) []int64) func(K) int64 {
	return func(key K) int64 { return append(query(key), 0)[0] }
}

func (m *memory) Read(f *rules.Facts) error {
	f.Now = m.now
	for _, id := range f.Keys.Wanted() {
		if m.locked[id] && m.Keys[id] != nil {
			f.Locked[id] = true
			continue
		}
		f.Keys.Put(id, m.Keys[id])
		if api.IsAccount(id) {
			f.Entitlements.Put(id, m.Entitlements[id])
		}
	}
	supply(&f.Entries, func(of rules.KeyMap) (entries []rules.Entry) {
		for _, name := range of.Map.Names(m.Parts[of.Key]) {
			entries = append(entries, rules.Entry{Name: name, Size: of.Map.Size(m.Parts[of.Key], name)})
		}
		return entries
	})
	supply(&f.Revisions, func(of rules.KeyComponent) int64 { return api.RevisionOf(m.Parts[of.Key].GetComponents()[of.Name]) })
	supply(&f.Hosts, from(m.hosts))
	supply(&f.Counters, from(map[string]int64{realm.NextID: firstUnissued, realm.TrustedUntil: m.trustedUntil}))
	supply(&f.Templates, from(m.templates))
	supply(&f.Orders, from(m.orders))
	m.readItems(f)
	m.readAudiences(f)

	supply(&f.Parcels, from(m.Parcels))
	supply(&f.Mailboxes, func(box rules.Mailbox) int {
		return len(where(m.Parcels, func(box rules.Mailbox, p *realm.Parcel) bool { return rules.MailboxOf(p) == box })(box))
	})
	supply(&f.ParcelsOf, where(m.Parcels, func(id int64, p *realm.Parcel) bool {
		return p.RecipientID == id || p.SenderID == id && p.ExpiresAt != nil
	}))

	supply(&f.Accounts, from(m.accounts))
	supply(&f.Online, first(where(m.Keys, func(account int64, k *realm.Key) bool { return k.OnlineAccount == account })))
	supply(&f.UsedSlots, func(account int64) (slots []int32) {
		for _, c := range m.Characters {
			if c.AccountID == account && c.DeletedAt == nil {
				slots = append(slots, c.Slot)
			}
		}
		slices.Sort(slots)
		return slots
	})
	supply(&f.Characters, from(m.Characters))
	supply(&f.CharacterNames, first(where(m.Characters, func(name string, c *realm.Character) bool {
		return c.DeletedAt == nil && strings.EqualFold(c.Name, name)
	})))

	supply(&f.Guilds, from(m.Guilds))
	supply(&f.GuildNames, first(where(m.Guilds, func(name string, g *realm.Guild) bool { return strings.EqualFold(g.Name, name) })))
	supply(&f.GuildSizes, func(id int64) int { return len(m.membersOf(id)) + m.extraMembers[id] })
	supply(&f.Members, from(m.Members))
	supply(&f.Plots, from(m.Plots))
	supply(&f.Addresses, first(where(m.Plots, func(address string, p *realm.Plot) bool { return p.Address == address })))
	supply(&f.PlotsOf, where(m.Plots, func(owner int64, p *realm.Plot) bool { return p.OwnerID == owner }))
	return nil
}

func (m *memory) membersOf(guild int64) []int64 {
	return where(m.Members, func(guild int64, member *realm.GuildMember) bool { return member.GuildID == guild })(guild)
}

func (m *memory) itemsOf(key int64) []int64 {
	return where(m.Items, func(key int64, item *realm.Item) bool { return item.HolderID == key })(key)
}

func slotOf(item *realm.Item) rules.Slot {
	return rules.Slot{Container: rules.Container{Holder: item.HolderID, Parent: item.ParentID}, Name: item.Slot}
}

func (m *memory) readItems(f *rules.Facts) {
	withRows := func(ids []int64) []int64 {
		for _, id := range ids {
			f.Items.Put(id, m.Items[id])
		}
		return ids
	}
	inside := where(m.Items, func(c rules.Container, item *realm.Item) bool { return slotOf(item).Container == c })
	supply(&f.Items, from(m.Items))
	supply(&f.Holdings, func(key int64) []int64 { return withRows(m.itemsOf(key)) })
	supply(&f.Contents, func(c rules.Container) []int64 { return withRows(inside(c)) })
	supply(&f.Slots, first(where(m.Items, func(slot rules.Slot, item *realm.Item) bool { return slotOf(item) == slot })))
}

func write[R any](rows map[int64]*R, view *rules.View[int64, *R], id func(*R) int64) rules.Changes[R] {
	changes := rules.ChangesOf(view)
	for _, row := range changes.Deleted {
		delete(rows, id(row))
	}
	for _, row := range slices.Concat(changes.After, changes.Added) {
		rows[id(row)] = row
	}
	return changes
}

// commit stores a workspace's changes as package repo/realm does, with the schema's cascades.
func (m *memory) commit(w *rules.Workspace) {
	keys := write(m.Keys, &w.Keys, func(k *realm.Key) int64 { return k.ID })
	for _, key := range keys.After {
		if key.Kind == realm.KindAccount {
			m.Entitlements[key.ID] = w.EntitlementsOf(key.ID)
		}
	}
	for _, order := range rules.ChangesOf(&w.Orders).Added {
		m.orders[order.ID] = order
	}
	write(m.Items, &w.Items, func(i *realm.Item) int64 { return i.ID })
	write(m.Parcels, &w.Parcels, func(p *realm.Parcel) int64 { return p.ID })
	write(m.Guilds, &w.Guilds, func(g *realm.Guild) int64 { return g.ID })
	write(m.Plots, &w.Plots, func(p *realm.Plot) int64 { return p.ID })
	write(m.Members, &w.Members, func(g *realm.GuildMember) int64 { return g.CharacterID })
	write(m.Characters, &w.Characters, func(c *realm.Character) int64 { return c.ID })
	m.commitMessages(w)
	for _, change := range w.PartChanges {
		if m.Keys[change.Key] != nil {
			parts, _ := api.Overlay(m.Parts[change.Key], nil, change.Data, change.Removed)
			m.Parts[change.Key] = &api.Data{State: parts.GetState(), Components: parts.GetComponents(), IndexEntries: parts.GetIndexEntries()}
		}
	}
	for _, key := range keys.Deleted {
		for _, member := range append(m.membersOf(key.ID), key.ID) {
			delete(m.Members, member)
		}
		delete(m.Parts, key.ID)
		delete(m.Characters, key.ID)
		delete(m.Parcels, key.ID)
		delete(m.Guilds, key.ID)
		delete(m.Plots, key.ID)
	}
	m.Ledger, m.Notices, m.Sessions = append(m.Ledger, w.Ledger...), append(m.Notices, w.Notices...), append(m.Sessions, w.Sessions...)
}

// decide commits requests as one batch. One that needs a locked key gets an answer with only that key, and Later.
func (m *memory) decide(requests ...*api.Request) []*api.Answer {
	w := rules.New(m, m.options, len(requests))
	w.Prefetch(requests)
	answers := make([]*api.Answer, len(requests))
	for i, request := range requests {
		refusal, locked := w.Try(func() (refusal *api.Refusal) {
			answers[i], refusal = w.Decide(uuid.Nil, request)
			return refusal
		})
		if refusal != nil || locked != 0 {
			answers[i] = &api.Answer{Refusal: refusal, Key: locked, Later: locked != 0}
		}
	}
	m.commit(w)
	return answers
}

// faults lists the rows that the schema's constraints or `nexus verify` would reject.
func (m *memory) faults() (faults []string) {
	seen := map[string]bool{}
	check := func(ok bool, what string, id int64) {
		if !ok {
			faults = append(faults, fmt.Sprint(what, " ", id))
		}
	}
	unique := func(id int64, value ...any) {
		text := strings.ToLower(fmt.Sprintln(value...))
		check(!seen[text], "second "+text, id)
		seen[text] = true
	}
	held := map[int64]int32{}
	for id, item := range m.Items {
		held[item.HolderID]++
		parent := m.Items[item.ParentID]
		check(m.Keys[item.HolderID] != nil && (item.ParentID == 0 || parent != nil && parent.HolderID == item.HolderID), "stranded item", id)
		if item.Slot != "" {
			unique(id, "slot", slotOf(item))
		}
	}
	for id, key := range m.Keys {
		check(key.ItemCount == held[id], "wrong count of items in", id)
		if key.OnlineAccount != 0 {
			unique(id, "online", key.OnlineAccount)
		}
	}
	for id, c := range m.Characters {
		if c.DeletedAt == nil {
			unique(id, "character", c.Name)
			unique(id, "character slot", c.AccountID, c.Slot)
		}
	}
	for id, p := range m.Parcels {
		key := m.Keys[id]
		i := slices.Index(key.Currencies, p.PriceCurrency)
		check(p.LeastBid == 0 || i < 0 && p.Bid == 0 || i >= 0 && key.Amounts[i] == p.Bid, "wrong escrow in", id)
	}
	for id, guild := range m.Guilds {
		unique(id, "guild", guild.Name)
	}
	for id, member := range m.Members {
		check(m.Guilds[member.GuildID] != nil, "no guild for member", id)
	}
	for id, plot := range m.Plots {
		unique(id, "address", plot.Address)
		check(m.Keys[plot.OwnerID] != nil && m.Keys[plot.OwnerID].Kind != realm.KindDeleted, "no owner for plot", id)
	}
	return faults
}

// data returns what a key holds, as a load would.
func (m *memory) data(id int64) *api.Data {
	data := &api.Data{State: m.Parts[id].GetState(), Components: m.Parts[id].GetComponents(), IndexEntries: m.Parts[id].GetIndexEntries(), Currencies: map[string]int64{}}
	for i, currency := range m.Keys[id].Currencies {
		data.Currencies[currency] = m.Keys[id].Amounts[i]
	}
	for _, item := range slices.Sorted(slices.Values(m.itemsOf(id))) {
		data.Items = append(data.Items, rules.FillItem(&api.Item{}, m.Items[item]))
	}
	return data
}
