package rules

import (
	"cmp"
	"math"
	"slices"
	"time"

	"github.com/nexus/nexus/api"
	"github.com/nexus/nexus/models/realm"
)

const (
	defaultParcelLife = 30 * 24 * time.Hour
	// expiredReason is what the ledger says of the game's mail that nobody collected.
	expiredReason = "mail expired"
)

var parcelRules = []rule{
	ruleFor((*Workspace).sendParcel, func(w *Workspace, m *api.SendParcel) {
		w.Counters.want(realm.NextID)
		if m.Recipient != 0 {
			w.Mailboxes.want(Mailbox{m.Recipient, Waiting})
		}
	}),
	ruleFor((*Workspace).collectParcel, func(w *Workspace, m *api.CollectParcel) {
		w.Parcels.want(m.Parcel)
		w.Holdings.want(m.Parcel)
		for _, slot := range m.Slots {
			w.wantPlace(m.By, 0, slot)
		}
	}),
	ruleFor((*Workspace).returnParcel, func(w *Workspace, m *api.ReturnParcel) { w.Parcels.want(m.Parcel) }),
	ruleFor((*Workspace).swapParcels, func(w *Workspace, m *api.SwapParcels) {
		w.Parcels.want(m.Parcel)
		w.Parcels.want(m.OtherParcel)
	}),
}

func (w *Workspace) sendParcel(send *api.SendParcel) *api.Refusal {
	if refusal := cmp.Or(w.optionalCharacter(send.Sender).In("sender"), w.optionalCharacter(send.Recipient).In("recipient"),
		w.checkIssued("parcel", send.Parcel)); refusal != nil {
		return refusal
	}
	if w.Key(send.Parcel) != nil {
		return api.RefuseKey(api.Code_ID_TAKEN, send.Parcel, "key %d already exists", send.Parcel).In("parcel")
	}
	if refusal := w.checkMailbox(send); refusal != nil {
		return refusal.In("recipient")
	}
	parcel := &realm.Parcel{
		ID: send.Parcel, Status: realm.ParcelSettled, SenderID: send.Sender, RecipientID: send.Recipient, Label: send.Label,
		Message: send.Message, PriceCurrency: send.Price.GetCurrency(), PriceAmount: send.Price.GetAmount(), SentAt: w.Now, FeeRate: send.FeeRate,
	}
	arrival := w.Now.Add(send.Delay.AsDuration())
	if send.Delay != nil {
		parcel.ArrivesAt = &arrival
	}
	if send.Sender != 0 || send.ExpiresIn != nil {
		parcel.ExpiresAt = new(arrival.Add(cmp.Or(send.ExpiresIn.AsDuration(), defaultParcelLife)))
	}
	if send.Sender != 0 {
		parcel.Status = realm.ParcelSent
	}
	if least := send.LeastBid; least != nil {
		parcel.PriceCurrency, parcel.LeastBid, parcel.BidStep = least.Currency, least.Amount, max(send.BidStep, 1)
	}
	if send.Offer {
		parcel.Status = realm.ParcelOffered
	}
	if removed(&w.Keys, parcel.ID) { // the id's last key ended in this transaction, and its components must not pass to this one
		for _, entry := range w.Entries.get(KeyMap{parcel.ID, &api.ComponentMap}) {
			w.PartChanges = append(w.PartChanges, PartChange{parcel.ID, nil, &api.Removed{Components: []string{entry.Name}}})
		}
		w.Entries.set(KeyMap{parcel.ID, &api.ComponentMap}, nil)
		w.clearIndexEntries(parcel.ID)
	}
	w.addKey(parcel.ID, realm.KindParcel)
	w.Parcels.assume(parcel.ID, nil)
	w.deliver(parcel)
	w.transfer.opened = append(w.transfer.opened, parcel.ID)
	return nil
}

// checkMailbox limits only what is sent. A payment or a return is its recipient's already, and always arrives.
func (w *Workspace) checkMailbox(send *api.SendParcel) *api.Refusal {
	if send.Recipient == 0 {
		return nil
	}
	waiting, limit := w.countIn(Mailbox{send.Recipient, Waiting}), api.MaxParcels
	if send.Delay != nil { // What the recipient cannot yet clear away blocks only more of its kind.
		waiting += w.countIn(Mailbox{send.Recipient, Delayed})
	}
	if send.Sender == 0 {
		limit = api.MaxGrants
	}
	if waiting >= limit {
		return api.RefuseKey(api.Code_MAILBOX_FULL, send.Recipient, "character %d has %d parcels waiting, and must collect some first", send.Recipient, waiting)
	}
	return nil
}

func (w *Workspace) optionalCharacter(id int64) (refusal *api.Refusal) {
	if id != 0 {
		_, refusal = w.Find(id, realm.KindCharacter)
	}
	return refusal
}

// newSettledParcel makes an empty parcel that is its recipient's for good, and returns its key.
func (w *Workspace) newSettledParcel(sender, recipient int64, label string) int64 {
	id := w.newKey(realm.KindParcel)
	w.Parcels.assume(id, nil)
	w.deliver(&realm.Parcel{ID: id, Status: realm.ParcelSettled, SenderID: sender, RecipientID: recipient, Label: label, SentAt: w.Now})
	return id
}

// deliver writes a parcel's row and tells the recipient's host. That locks the recipient,
// so a claim that races it either sees the parcel or gets the notice.
func (w *Workspace) deliver(parcel *realm.Parcel) {
	w.setParcel(parcel.ID, parcel)
	if parcel.RecipientID != 0 && MailboxOf(parcel).Tray == Waiting {
		w.notify(parcel.RecipientID, realm.Notice{Kind: api.NoticeKind_PARCEL_WAITING.String(), ParcelID: parcel.ID})
	}
}

// setParcel writes or deletes a parcel's row, and counts it out of one mailbox and into another.
func (w *Workspace) setParcel(id int64, parcel *realm.Parcel) {
	if old := w.Parcels.get(id); old != nil {
		w.mailboxGrowth.set(MailboxOf(old), w.growthOf(MailboxOf(old))-1)
	}
	if parcel != nil {
		w.mailboxGrowth.set(MailboxOf(parcel), w.growthOf(MailboxOf(parcel))+1)
	}
	w.Parcels.set(id, parcel)
}

// growthOf returns how many more parcels lie in a mailbox than are stored.
func (w *Workspace) growthOf(box Mailbox) int {
	w.mailboxGrowth.assume(box, 0)
	return w.mailboxGrowth.get(box)
}

// settled makes a parcel a character's for good. The game's own mail still expires.
func settled(parcel realm.Parcel, recipient int64) *realm.Parcel {
	if recipient != parcel.RecipientID {
		parcel.RecipientID, parcel.ArrivesAt, parcel.Read = recipient, nil, false
	}
	if !isSettled(&parcel) {
		parcel.Status, parcel.ExpiresAt = realm.ParcelSettled, nil
	}
	parcel.PriceCurrency, parcel.PriceAmount, parcel.FeeRate = "", 0, 0
	parcel.LeastBid, parcel.BidStep, parcel.Bid, parcel.BidderID = 0, 0, 0, 0
	return &parcel
}

func isSettled(parcel *realm.Parcel) bool {
	return parcel.Status == realm.ParcelSettled || parcel.Status == realm.ParcelKept
}

func (w *Workspace) timeIsUp(parcel *realm.Parcel) bool {
	return parcel.ExpiresAt != nil && !parcel.ExpiresAt.After(w.Now)
}

// parcel locks a parcel and returns it as it stands now: one whose time is up is its sender's.
// An auction with a bid and the game's own mail are left for ExpireParcel, whose caller knows whether to trust the clock.
func (w *Workspace) parcel(id int64) (*realm.Parcel, *api.Refusal) {
	if _, refusal := w.Find(id, realm.KindParcel); refusal != nil {
		return nil, refusal
	}
	parcel := w.Parcels.get(id)
	if parcel == nil { // only after the Source has failed
		return nil, noParcel(id)
	}
	if w.timeIsUp(parcel) && parcel.Bid == 0 && !isSettled(parcel) {
		return settled(*parcel, parcel.SenderID), nil
	}
	return parcel, nil
}

// parcelFor returns a parcel that a character may act on now: a listing, or one that has reached it.
func (w *Workspace) parcelFor(id, by int64) (*realm.Parcel, *api.Refusal) {
	parcel, refusal := w.parcel(id)
	switch refusal := cmp.Or(refusal.In("parcel"), w.optionalCharacter(by).In("by"), w.checkParty(by).In("by")); {
	case refusal != nil:
		return nil, refusal
	case parcel.RecipientID != 0 && parcel.RecipientID != by:
		return nil, notAddressed(id, by)
	case w.timeIsUp(parcel) && parcel.Bid > 0:
		return nil, api.RefuseKey(api.Code_WRONG_STATUS, id, "is an auction that has ended").In("parcel")
	case w.timeIsUp(parcel) || w.isDelayed(parcel):
		return nil, noParcel(id).In("parcel")
	}
	return parcel, nil
}

func noParcel(id int64) *api.Refusal {
	return api.RefuseKey(api.Code_NOT_FOUND, id, "there is no parcel %d", id)
}

// ExpireParcel settles a parcel whose time is up. It goes to its highest bidder or back to its sender, and the game's own is burnt.
func (w *Workspace) ExpireParcel(id int64) *api.Refusal {
	parcel, refusal := w.parcel(id)
	switch {
	case refusal != nil:
	case parcel != w.Parcels.get(id):
		w.deliver(parcel)
	case w.timeIsUp(parcel) && parcel.Bid > 0:
		_, refusal = w.closeAuction(parcel)
	case w.timeIsUp(parcel):
		w.Erase([]int64{id}, expiredReason)
	}
	return refusal
}

func (w *Workspace) collectParcel(collect *api.CollectParcel) *api.Refusal {
	parcel, refusal := w.parcelFor(collect.Parcel, collect.By)
	if refusal != nil {
		return refusal
	}
	if collect.Keep && parcel.RecipientID == 0 {
		return notALetter(parcel.ID)
	}
	if refusal := w.payPrice(*parcel, collect.By, collect.Price); refusal != nil {
		return refusal
	}
	if collect.Keep {
		return cmp.Or(w.moveEverything(parcel.ID, collect.By, collect.Slots), w.keep(parcel))
	}
	return w.unpack(parcel.ID, collect.By, collect.Slots)
}

func (w *Workspace) unpack(parcel, into int64, slots map[int64]string) *api.Refusal {
	refusal := w.moveEverything(parcel, into, slots)
	w.endParcel(parcel)
	return refusal
}

func (w *Workspace) endParcel(id int64) {
	w.setParcel(id, nil)
	w.removeKey(id)
	w.seal(id)
}

// isOpen reports whether this transfer has sent a parcel, and may still fill it.
func (w *Workspace) isOpen(parcel int64) bool { return slices.Contains(w.transfer.opened, parcel) }

func (w *Workspace) seal(parcel int64) {
	w.transfer.opened = slices.DeleteFunc(w.transfer.opened, func(id int64) bool { return id == parcel })
}

func (w *Workspace) returnParcel(request *api.ReturnParcel) *api.Refusal {
	parcel, refusal := w.parcel(request.Parcel)
	switch {
	case refusal != nil:
		return refusal.In("parcel")
	case request.By != parcel.SenderID && request.By != parcel.RecipientID:
		return notAddressed(parcel.ID, request.By)
	case request.By != parcel.SenderID && w.isDelayed(parcel):
		return noParcel(parcel.ID).In("parcel")
	case isSettled(parcel):
		return api.RefuseKey(api.Code_WRONG_STATUS, parcel.ID, "is settled, and can only be collected").In("parcel")
	case parcel.Bid > 0:
		return api.RefuseKey(api.Code_HAS_BID, parcel.ID, "has a bid, and cannot be taken back").In("parcel")
	}
	returned := settled(*parcel, parcel.SenderID)
	returned.ArrivesAt = nil // even if it was addressed to its sender
	w.deliver(returned)
	return nil
}

func (w *Workspace) swapParcels(swap *api.SwapParcels) *api.Refusal {
	a, refusalA := w.offer(swap.Parcel)
	b, refusalB := w.offer(swap.OtherParcel)
	if refusal := cmp.Or(refusalA.In("parcel"), refusalB.In("other_parcel")); refusal != nil {
		return refusal
	}
	if a.RecipientID != b.SenderID || b.RecipientID != a.SenderID {
		return api.RefuseKey(api.Code_NOT_YOURS, b.ID, "the offers are not addressed to each other's senders").In("other_parcel")
	}
	w.deliver(settled(*a, a.RecipientID))
	w.deliver(settled(*b, b.RecipientID))
	return nil
}

func (w *Workspace) offer(id int64) (*realm.Parcel, *api.Refusal) {
	parcel, refusal := w.parcel(id)
	if refusal == nil && parcel.Status != realm.ParcelOffered {
		return nil, api.RefuseKey(api.Code_WRONG_STATUS, id, "parcel %d is not an open offer", id)
	}
	return parcel, refusal
}

// resolveParcels leaves no other player waiting on a character who is being deleted. What is the
// character's goes into its inventory, or if that is full stays in its mailbox. An undelete finds both.
// A bid binds both sides: the character's own stand, and its auctions go at once to their highest bidders.
func (w *Workspace) resolveParcels(character int64) *api.Refusal {
	parcels := withChanged(w.ParcelsOf.get(character), &w.Parcels, func(parcel *realm.Parcel) bool { return dependsOn(parcel, character) })
	for _, id := range parcels {
		w.Keys.want(id)
		w.Parcels.want(id)
		w.Holdings.want(id)
	}
	for _, id := range parcels {
		parcel, gone := w.parcel(id)
		if gone != nil || !dependsOn(w.Parcels.get(id), character) {
			continue
		}
		var refusal *api.Refusal
		switch owner := ownerAfter(parcel, parcel.SenderID == character); {
		case parcel.Bid > 0:
			_, refusal = w.closeAuction(parcel)
		case parcel.Status == realm.ParcelKept || w.timeIsUp(parcel):
		case owner != character || !fits(w.Key(id), w.Key(character)) || parcel.RecipientID == character && w.isDelayed(parcel):
			w.deliver(settled(*parcel, owner))
		default:
			refusal = w.unpack(id, character, nil)
		}
		if refusal != nil {
			return refusal
		}
	}
	return nil
}

// dependsOn reports whether a parcel waits for a character, or may come back to it.
func dependsOn(parcel *realm.Parcel, character int64) bool {
	return parcel.RecipientID == character || parcel.SenderID == character && parcel.ExpiresAt != nil
}

// fits reports whether a key has room for all that a parcel holds.
func fits(parcel, key *realm.Key) bool {
	for i, currency := range parcel.Currencies {
		if balance(key, currency) > math.MaxInt64-parcel.Amounts[i] {
			return false
		}
	}
	return key.ItemCount+parcel.ItemCount <= api.MaxItems && key.DataBytes+parcel.DataBytes <= api.MaxKeySize &&
		len(key.Currencies)+len(parcel.Currencies) <= api.MaxCurrencies
}

// ownerAfter says who gets a parcel when its sender leaves the game, or else when its recipient does.
// A free gift still arrives without its sender, and anything else that is not settled goes back.
func ownerAfter(parcel *realm.Parcel, senderLeft bool) int64 {
	isGift := parcel.Status == realm.ParcelSent && parcel.PriceAmount == 0 && parcel.RecipientID != 0
	if isGift && senderLeft || isSettled(parcel) {
		return parcel.RecipientID
	}
	return parcel.SenderID
}

func notAddressed(parcel, by int64) *api.Refusal {
	return api.RefuseKey(api.Code_NOT_YOURS, by, "parcel %d is not addressed to character %d", parcel, by).In("by")
}
