package realm

import (
	"context"

	"github.com/jackc/pgx/v5"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/nexus/nexus/api"
	"github.com/nexus/nexus/internal/rules"
	"github.com/nexus/nexus/models"
	"github.com/nexus/nexus/models/realm"
	"github.com/nexus/nexus/repo"
)

// dueParcel believes a clock that has jumped forward once it has stayed there for an hour, or for as long as the parcel was to live.
const dueParcel = `expires_at <= now() AND expires_at <= realm.trusted_now(least(greatest(expires_at - sent_at, '0'), '1 hour'))`

// arrivedParcel is dueParcel for the end of a delay.
const arrivedParcel = `arrives_at <= now() AND arrives_at <= realm.trusted_now(least(greatest(arrives_at - sent_at, '0'), '1 hour'))`

// inMailbox is true of a parcel that has reached its recipient, and has not yet left.
// One whose time is up shows again, as its sender's, once it has been swept.
const inMailbox = `(expires_at IS NULL OR expires_at > now()) AND (arrives_at IS NULL OR arrives_at <= now())`

// ExpireParcels settles up to limit parcels and auctions whose time is up, and returns how many.
func (s *Store) ExpireParcels(ctx context.Context, limit int) (int, error) {
	return s.sweepParcels(ctx, dueParcel, "expires_at", limit, (*rules.Workspace).ExpireParcel)
}

// AnnounceParcels tells the recipients of up to limit parcels whose delay is over, and returns how many.
func (s *Store) AnnounceParcels(ctx context.Context, limit int) (int, error) {
	return s.sweepParcels(ctx, arrivedParcel, "arrives_at", limit, (*rules.Workspace).AnnounceParcel)
}

func (s *Store) sweepParcels(ctx context.Context, where, order string, limit int, rule func(*rules.Workspace, int64) *api.Refusal) (swept int, err error) {
	err = s.db.Transact(ctx, func(tx repo.Tx) error {
		swept = 0
		var due []int64
		if err := tx.Model(&realm.Parcel{}).Where(where).Order(order).Limit(limit).Pluck("id", &due).Error; err != nil {
			return err
		}
		return s.within(tx, skipLocked, func(w *rules.Workspace) error {
			var burnt models.Array[int64]
			for _, id := range due {
				w.Begin(api.NewOperation())
				if gone, stuck := w.Try(func() *api.Refusal { return rule(w, id) }); gone == nil && stuck == 0 {
					if swept++; w.Key(id) == nil {
						burnt = append(burnt, id)
					}
				}
			}
			if len(burnt) == 0 {
				return nil
			}
			// Nothing leads from these entries to the recipient, so erasing that account could not find what they say of it.
			return tx.Exec(`UPDATE realm.ledger SET reason = '' WHERE target_id = ANY (?) AND reason <> ''`, burnt).Error
		})
	})
	return swept, err
}

func readParcels(batch *pgx.Batch, facts *rules.Facts) {
	readRows(batch, parcels, &facts.Parcels, "id", func(p *realm.Parcel) int64 { return p.ID })
	readMailboxes(batch, facts)
	readLists(batch, &facts.ParcelsOf, `SELECT recipient_id, id FROM realm.parcels WHERE recipient_id = ANY($1)
		UNION ALL SELECT sender_id, id FROM realm.parcels WHERE sender_id = ANY($1) AND expires_at IS NOT NULL`)
}

// readMailboxes counts as rules.MailboxOf sorts.
func readMailboxes(batch *pgx.Batch, facts *rules.Facts) {
	var characters []int64
	for _, box := range facts.Mailboxes.Wanted() {
		characters = append(characters, box.Character)
	}
	if len(characters) == 0 {
		return
	}
	var character int64
	var all, delayed, kept int
	each(batch, `SELECT recipient_id, count(*), count(arrives_at), count(*) FILTER (WHERE status = 'KEPT')
		FROM realm.parcels WHERE recipient_id = ANY($1) GROUP BY recipient_id`,
		[]any{characters}, []any{&character, &all, &delayed, &kept}, func() {
			for tray, count := range map[rules.Tray]int{rules.Waiting: all - delayed - kept, rules.Delayed: delayed, rules.Kept: kept} {
				facts.Mailboxes.Put(rules.Mailbox{Character: character, Tray: tray}, count)
			}
		})
}

func listParcels(list *api.ListParcelsRequest) (string, []any) {
	const current = ` AND ` + inMailbox
	switch {
	case list.Bidder != 0:
		return page(parcels.Name(), `bidder_id = $3 AND bidder_id <> 0 AND $4 IN ('', label)`, list.After, list.Limit, list.Bidder, list.Label)
	case list.Sender != 0:
		return page(parcels.Name(), `sender_id = $3 AND expires_at > now() AND $4 IN ('', label)`, list.After, list.Limit, list.Sender, list.Label)
	case list.Recipient == 0 && list.Label != "":
		return page(parcels.Name(), `recipient_id = 0 AND label = $3`+current, list.After, list.Limit, list.Label)
	}
	return page(parcels.Name(), `recipient_id = $3 AND $4 IN ('', label)`+current, list.After, list.Limit, list.Recipient, list.Label)
}

func (l *loader) loadParcels(batch *pgx.Batch, ids []int64) {
	parcels.Select(batch, func(row *realm.Parcel) {
		l.snapshots[row.ID].About = &api.Snapshot_Parcel{Parcel: ParcelMessage(row)}
	}, `WHERE id = ANY($1)`, ids)
}

// ParcelMessage converts a parcel's row.
func ParcelMessage(row *realm.Parcel) *api.Parcel {
	parcel := &api.Parcel{
		Status: api.ParcelStatus(api.ParcelStatus_value[string(row.Status)]), Sender: row.SenderID, Recipient: row.RecipientID,
		Label: row.Label, Message: row.Message, SentAt: timestamppb.New(row.SentAt), ExpiresAt: api.OptionalTime(row.ExpiresAt),
		FeeRate: row.FeeRate, Read: row.Read, ArrivesAt: api.OptionalTime(row.ArrivesAt),
	}
	if row.LeastBid > 0 {
		parcel.Auction = &api.Auction{Currency: row.PriceCurrency, LeastBid: row.LeastBid, BidStep: row.BidStep, Bid: row.Bid, Bidder: row.BidderID}
	}
	if row.SaleOutcome != "" {
		parcel.Sale = &api.Sale{
			Outcome: api.SaleOutcome(api.SaleOutcome_value[row.SaleOutcome]), Parcel: row.SaleParcelID, Definition: row.Definition, Count: row.Count,
			Price: &api.Money{Currency: row.SaleCurrency, Amount: row.SaleAmount}, Fee: row.SaleFee,
		}
	}
	if row.PriceAmount > 0 {
		parcel.Price = &api.Money{Currency: row.PriceCurrency, Amount: row.PriceAmount}
	}
	return parcel
}
