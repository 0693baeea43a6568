package console

import (
	"cmp"
	"net/http"
	"slices"
	"strings"

	"github.com/nexus/nexus/api"
	adminapi "github.com/nexus/nexus/api/admin"
)

func (c *Console) parcels(v *visit) (*adminapi.ParcelPage, error) {
	return c.commands.SearchParcels(v.ctx, &adminapi.SearchParcelsRequest{Character: v.filter("q"), Cursor: v.page().Cursor})
}

// A holderPage is of a guild, parcel, plot or world key.
type holderPage struct {
	*adminapi.HolderDetails
	Link    keyLink
	Ledger  *adminapi.LedgerPage
	Members []keyLink // one page of a guild's
	Next    string
}

// membersShown keeps the page of the largest guild quick.
const membersShown = 200

// listMembers pages by name. The cursor is the last name shown.
func (p *holderPage) listMembers(cursor string) {
	for id := range p.Snapshot.GetGuild().GetMembers() {
		if member := newKeyLink(p.Names, id); member.Name > cursor {
			p.Members = append(p.Members, member)
		}
	}
	slices.SortFunc(p.Members, func(a, b keyLink) int { return strings.Compare(a.Name, b.Name) })
	if len(p.Members) > membersShown {
		p.Members, p.Next = p.Members[:membersShown], p.Members[membersShown-1].Name
	}
}

// key serves any key, at the path of its kind.
func (c *Console) key(v *visit) error {
	details, err := c.commands.GetHolder(v.ctx, &adminapi.HolderRequest{Key: v.id()})
	if err != nil {
		return err
	}
	p := holderPage{HolderDetails: details, Link: newKeyLink(details.Names, v.id())}
	if v.r.URL.Path != "/"+p.Link.Path {
		v.redirect(p.Link.Path)
		return nil
	}
	p.listMembers(v.page().Cursor)
	if p.Ledger, err = c.commands.ListLedger(v.ctx, &adminapi.ListLedgerRequest{Key: v.id(), Limit: recentMoves}); err == nil {
		v.render(http.StatusOK, "holder", p)
	}
	return err
}

type ledgerPage struct {
	*adminapi.LedgerPage
	Link keyLink
}

func (c *Console) ledger(v *visit) (ledgerPage, error) {
	found, err := c.commands.ListLedger(v.ctx, &adminapi.ListLedgerRequest{Key: v.id(), Cursor: v.page().Cursor})
	return ledgerPage{found, newKeyLink(found.GetNames(), v.id())}, err
}

type itemPage struct {
	ID  int64
	Now *adminapi.ItemDetails // nil once it has been destroyed or merged
	*adminapi.LedgerPage
}

func (c *Console) item(v *visit) (itemPage, error) { return c.itemWithID(v, v.id()) }

func (c *Console) itemWithID(v *visit, id int64) (p itemPage, err error) {
	if p.ID = id; id == 0 {
		return p, errNoPage
	}
	if p.LedgerPage, err = c.commands.ListLedger(v.ctx, &adminapi.ListLedgerRequest{Item: p.ID, Cursor: v.page().Cursor}); err != nil {
		return p, err
	}
	if p.Now, err = c.commands.GetItem(v.ctx, &adminapi.ItemRequest{Item: p.ID}); notFound(err) && len(p.Entries) > 0 {
		return p, nil
	}
	return p, err
}

func notFound(err error) bool { return api.RefusalOf(err).GetCode() == api.Code_NOT_FOUND }

// An itemTree is an item with what it contains.
type itemTree struct {
	*api.Item
	Inside []*itemTree
}

// newInventory nests a key's items, those in slots first. One whose container is missing shows at the top.
func newInventory(items []*api.Item) (top []*itemTree) {
	items = slices.SortedFunc(slices.Values(items), func(a, b *api.Item) int {
		// Shorter first, so that slot 2 comes before slot 10.
		return cmp.Or(cmp.Compare(min(len(b.Slot), 1), min(len(a.Slot), 1)), cmp.Compare(len(a.Slot), len(b.Slot)),
			cmp.Compare(a.Slot, b.Slot), cmp.Compare(a.Id, b.Id))
	})
	byID := make(map[int64]*itemTree, len(items))
	for _, item := range items {
		byID[item.Id] = &itemTree{Item: item}
	}
	for _, item := range items {
		if container := byID[item.Parent]; container != nil {
			container.Inside = append(container.Inside, byID[item.Id])
		} else {
			top = append(top, byID[item.Id])
		}
	}
	return top
}
