package realm

import (
	"context"

	"github.com/jackc/pgx/v5"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/nexus/nexus/api"
	"github.com/nexus/nexus/internal/rules"
	"github.com/nexus/nexus/models/realm"
	"github.com/nexus/nexus/repo"
)

// dueParcel believes a clock that has jumped forward once it has stayed there for an hour, or for as long as the parcel was to live.
const dueParcel = `expires_at <= now() AND expires_at <= realm.trusted_now(least(greatest(expires_at - sent_at, '0'), '1 hour'))`

// ExpireParcels sends up to limit parcels whose time is up back to their senders, and returns how many.
func (s *Store) ExpireParcels(ctx context.Context, limit int) (expired int, err error) {
	err = s.db.Transact(ctx, func(tx repo.Tx) error {
		expired = 0
		var due []int64
		if err := tx.Model(&realm.Parcel{}).Where(dueParcel).Order("expires_at").Limit(limit).Pluck("id", &due).Error; err != nil {
			return err
		}
		return s.within(tx, skipLocked, func(w *rules.Workspace) error {
			for _, id := range due {
				if gone, stuck := w.Try(func() *api.Refusal { return w.ExpireParcel(id) }); gone == nil && stuck == 0 {
					expired++
				}
			}
			return nil
		})
	})
	return expired, err
}

func readParcels(batch *pgx.Batch, facts *rules.Facts) {
	readRows(batch, parcels, &facts.Parcels, "id", func(p *realm.Parcel) int64 { return p.ID })
	readValues(batch, &facts.Mailboxes, `SELECT recipient_id, count(*) FROM realm.parcels WHERE recipient_id = ANY($1) GROUP BY recipient_id`)
	readLists(batch, &facts.ParcelsOf, `SELECT recipient_id, id FROM realm.parcels WHERE recipient_id = ANY($1)
		UNION ALL SELECT sender_id, id FROM realm.parcels WHERE sender_id = ANY($1) AND expires_at IS NOT NULL`)
}

func listParcels(list *api.ListParcelsRequest) (string, []any) {
	// One whose time is up shows again, as its sender's, once it has been swept.
	const current = ` AND (expires_at IS NULL OR expires_at > now())`
	switch {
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
	}
	if row.PriceAmount > 0 {
		parcel.Price = &api.Money{Currency: row.PriceCurrency, Amount: row.PriceAmount}
	}
	return parcel
}
