package rules

import (
	"cmp"

	"github.com/nexus/nexus/api"
	"github.com/nexus/nexus/models/realm"
)

var letterRules = []rule{
	ruleFor((*Workspace).takeAttachment, func(w *Workspace, m *api.TakeAttachment) {
		w.Parcels.want(m.Parcel)
		w.Holdings.want(m.Parcel)
		w.wantPlace(m.By, 0, m.Slot)
	}),
	ruleFor((*Workspace).markLetter, func(w *Workspace, m *api.MarkLetter) { w.Parcels.want(m.Parcel) }),
	ruleFor((*Workspace).deleteLetter, func(w *Workspace, m *api.DeleteLetter) { w.Parcels.want(m.Parcel) }),
}

// A Tray is one of the parts of a mailbox, each of which has a limit of its own.
type Tray string

// The trays.
const (
	Waiting Tray = "waiting"
	Delayed Tray = "delayed"
	Kept    Tray = "kept"
)

// A Mailbox is one tray of one character.
type Mailbox struct {
	Character int64
	Tray      Tray
}

// MailboxOf says where a parcel lies.
func MailboxOf(parcel *realm.Parcel) Mailbox {
	switch {
	case parcel.Status == realm.ParcelKept:
		return Mailbox{parcel.RecipientID, Kept}
	case parcel.ArrivesAt != nil:
		return Mailbox{parcel.RecipientID, Delayed}
	}
	return Mailbox{parcel.RecipientID, Waiting}
}

func (w *Workspace) countIn(box Mailbox) int { return w.Mailboxes.get(box) + w.growthOf(box) }

func (w *Workspace) isDelayed(parcel *realm.Parcel) bool {
	return parcel.ArrivesAt != nil && parcel.ArrivesAt.After(w.Now)
}

// AnnounceParcel stores that a delayed parcel has arrived, and tells its recipient.
func (w *Workspace) AnnounceParcel(id int64) *api.Refusal {
	parcel, refusal := rowOf(w, &w.Parcels, id, realm.KindParcel)
	if refusal == nil && parcel.ArrivesAt != nil && !w.isDelayed(&parcel) {
		parcel.ArrivesAt = nil
		w.deliver(&parcel)
	}
	return refusal
}

// letter is parcelFor, for what is not a listing.
func (w *Workspace) letter(id, by int64) (*realm.Parcel, *api.Refusal) {
	letter, refusal := w.parcelFor(id, by)
	if refusal == nil && letter.RecipientID == 0 {
		return nil, notALetter(id)
	}
	return letter, refusal
}

func notALetter(id int64) *api.Refusal {
	return api.RefuseKey(api.Code_WRONG_STATUS, id, "is a listing, not a letter").In("parcel")
}

func (w *Workspace) takeAttachment(take *api.TakeAttachment) *api.Refusal {
	letter, refusal := w.letter(take.Parcel, take.By)
	if refusal != nil {
		return refusal
	}
	if refusal := w.payPrice(*letter, take.By, take.Price); refusal != nil {
		return refusal
	}
	return cmp.Or(w.detach(take), w.keep(letter))
}

func (w *Workspace) detach(take *api.TakeAttachment) *api.Refusal {
	if take.Currency != "" {
		amount := balance(w.Key(take.Parcel), take.Currency)
		if amount == 0 {
			return api.RefuseKey(api.Code_NOT_ENOUGH, take.Parcel, "parcel %d holds no %q", take.Parcel, take.Currency).In("currency")
		}
		return w.pay(take.Parcel, take.By, take.Currency, amount, "").In("currency")
	}
	old := w.Items.get(take.Item)
	if old == nil || old.HolderID != take.Parcel || old.ParentID != 0 {
		return api.RefuseKey(api.Code_NOT_YOURS, take.Parcel, "item %d is not attached to parcel %d", take.Item, take.Parcel).In("item")
	}
	item := placed(*old, &api.Place{Key: take.By, Slot: take.Slot})
	w.carry(old, item, w.descendants(old))
	return w.arrive(old, item)
}

// keep leaves a letter with a recipient who has taken from it. It is paid for, and cannot go back.
func (w *Workspace) keep(letter *realm.Parcel) *api.Refusal {
	w.seal(letter.ID)
	rest := settled(*letter, letter.RecipientID)
	rest.ArrivesAt = nil
	if isEmpty(w.Key(letter.ID)) && letter.Status != realm.ParcelKept {
		if kept := w.countIn(Mailbox{letter.RecipientID, Kept}); kept >= api.MaxKeptLetters {
			return api.RefuseKey(api.Code_MAILBOX_FULL, letter.RecipientID, "keeps %d letters, and must delete one or collect this one without keeping it", kept).In("by")
		}
		rest.Status, rest.ExpiresAt = realm.ParcelKept, nil
	}
	w.setParcel(letter.ID, rest)
	return nil
}

func isEmpty(key *realm.Key) bool { return key.ItemCount == 0 && len(key.Currencies) == 0 }

func (w *Workspace) markLetter(mark *api.MarkLetter) *api.Refusal {
	letter, refusal := w.letter(mark.Parcel, mark.By)
	if refusal == nil {
		marked := *letter
		marked.Read = mark.Read
		w.setParcel(letter.ID, &marked)
	}
	return refusal
}

func (w *Workspace) deleteLetter(request *api.DeleteLetter) *api.Refusal {
	letter, refusal := w.letter(request.Parcel, request.By)
	switch {
	case refusal != nil:
		return refusal
	case !isEmpty(w.Key(letter.ID)):
		return api.RefuseKey(api.Code_NOT_EMPTY, letter.ID, "still holds something: collect it or return it").In("parcel")
	case letter.Status == realm.ParcelOffered || letter.PriceAmount > 0:
		return api.RefuseKey(api.Code_WRONG_STATUS, letter.ID, "is an offer or has a price: return it").In("parcel")
	}
	w.endParcel(letter.ID)
	return nil
}
