package rules

import (
	"github.com/nexus/nexus/api"
	"github.com/nexus/nexus/models/realm"
)

// Prefetch reads what a batch is likely to need in at most two rounds: first what the requests name,
// then what follows from that. It only saves round trips. A rule reads whatever it still lacks.
func (w *World) Prefetch(requests []*api.Request) {
	for _, request := range requests {
		w.wantNamed(request)
	}
	w.fetch()
	for _, request := range requests {
		w.wantFollowing(request)
	}
	if w.wanting {
		w.fetch()
	}
}

func (w *World) wantNamed(request *api.Request) {
	if create := request.GetCreateCharacter(); create != nil {
		w.Standings.want(create.Account)
		w.Rosters.want(create.Account)
		w.Names.want(create.Name)
		w.Counters.want(realm.NextID)
		w.wantItems(create.Data.GetItems())
		if create.Template != "" {
			w.Templates.want(create.Template)
		}
		return
	}
	if save := request.GetSave(); save != nil {
		w.wantSave(save)
		return
	}
	// All of a request's keys are locked before anything of theirs is read.
	for _, key := range request.Keys() {
		w.Keys.want(key)
	}
	for _, save := range request.Saves() {
		w.wantSave(save)
	}
	for _, move := range request.GetTransfer().GetMoves() {
		w.wantMove(move)
	}
	if claim := request.GetClaim(); claim != nil {
		w.Hosts.want(claim.Host)
	}
}

func (w *World) wantItems(items []*api.Item) {
	for _, item := range items {
		if item.Id != 0 {
			w.Items.want(item.Id)
		}
	}
}

func (w *World) wantSave(save *api.SaveRequest) {
	w.Keys.want(save.Key)
	w.wantItems(save.Data.GetItems())
	for _, id := range save.Removed.GetItems() {
		w.wantContainer(save.Key, id)
	}
	for _, change := range mapChanges(save.Data, save.Removed) {
		if len(change.put)+len(change.removed) > 0 {
			w.Entries.want(EntryMap{save.Key, change.name})
		}
	}
}

func (w *World) wantContainer(holder, id int64) {
	w.Items.want(id)
	w.Contents.want(Container{holder, id})
}

func (w *World) wantPlace(key, parent int64, slot string) {
	if parent != 0 {
		w.Items.want(parent)
	}
	if slot != "" {
		w.Slots.want(Slot{Container{key, parent}, slot})
	}
}

func (w *World) wantMove(move *api.Move) {
	switch m := move.Move.(type) {
	case *api.Move_Item:
		w.wantContainer(m.Item.From, m.Item.Item)
		w.wantPlace(m.Item.To.Key, m.Item.To.Parent, m.Item.To.Slot)
	case *api.Move_Split:
		w.Items.want(m.Split.Item)
		w.wantNewItem(m.Split.NewItem)
		w.wantPlace(m.Split.To.Key, m.Split.To.Parent, m.Split.To.Slot)
	case *api.Move_Merge:
		w.wantContainer(m.Merge.From, m.Merge.Item)
		w.Items.want(m.Merge.Into)
	case *api.Move_Swap:
		w.wantContainer(m.Swap.From, m.Swap.Item)
		w.wantContainer(m.Swap.OtherFrom, m.Swap.OtherItem)
	case *api.Move_Mint:
		w.wantNewItem(m.Mint.GetItem().GetId())
		w.wantPlace(m.Mint.To, m.Mint.GetItem().GetParent(), m.Mint.GetItem().GetSlot())
	case *api.Move_Burn:
		if id := m.Burn.GetItem(); id != 0 {
			w.wantContainer(m.Burn.From, id)
		}
	case *api.Move_SendParcel:
		if m.SendParcel.Recipient != 0 {
			w.Mailboxes.want(m.SendParcel.Recipient)
		}
		w.Counters.want(realm.NextID)
	case *api.Move_CollectParcel:
		w.Parcels.want(m.CollectParcel.Parcel)
		w.Holdings.want(m.CollectParcel.Parcel)
		for _, slot := range m.CollectParcel.Slots {
			w.wantPlace(m.CollectParcel.By, 0, slot)
		}
	case *api.Move_ReturnParcel:
		w.Parcels.want(m.ReturnParcel.Parcel)
	case *api.Move_SwapParcels:
		w.Parcels.want(m.SwapParcels.Parcel)
		w.Parcels.want(m.SwapParcels.OtherParcel)
	case *api.Move_PutComponent:
		w.Entries.want(EntryMap{m.PutComponent.Key, Components})
	}
}

func (w *World) wantNewItem(id int64) {
	if id != 0 {
		w.Items.want(id)
		w.Counters.want(realm.NextID)
	}
}

func (w *World) wantFollowing(request *api.Request) {
	for _, save := range request.Saves() {
		for _, item := range save.Data.GetItems() {
			old := w.Items.get(item.Id)
			if old == nil {
				w.Counters.want(realm.NextID)
			} else if old.ParentID != item.Parent && item.Parent != 0 {
				w.wantContainer(old.HolderID, old.ID)
			}
			if old == nil || old.ParentID != item.Parent || old.Slot != item.Slot {
				w.wantPlace(save.Key, item.Parent, item.Slot)
			}
		}
	}
	if claim := request.GetClaim(); claim != nil {
		if key := w.Keys.get(claim.Target()); key != nil && key.AccountID != 0 {
			w.Standings.want(key.AccountID)
			w.Online.want(key.AccountID)
		}
	}
}
