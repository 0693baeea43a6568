package realm

import (
	"github.com/jackc/pgx/v5"

	"github.com/nexus/nexus/internal/rules"
	"github.com/nexus/nexus/models/realm"
	"github.com/nexus/nexus/repo"
	"github.com/nexus/nexus/repo/internal/bulk"
)

var orders = bulk.Of[realm.Order]()

func readOrders(batch *pgx.Batch, facts *rules.Facts) {
	var ids [][16]byte
	for _, id := range facts.Orders.Wanted() {
		ids = append(ids, id)
	}
	if len(ids) > 0 {
		orders.Select(batch, func(order *realm.Order) { facts.Orders.Put(order.ID, new(*order)) }, `WHERE id = ANY($1)`, ids)
	}
}

// takeOrder uses up an order's id past the queue, or refuses a repeat. It waits for a racer, and leaves the record locked.
func takeOrder(tx repo.Tx, order *realm.Order) error {
	var first bool
	var stored int64
	err := tx.Raw(`INSERT INTO realm.orders AS o VALUES (?, ?) ON CONFLICT (id) DO UPDATE SET fingerprint = o.fingerprint
		RETURNING OLD.id IS NULL, fingerprint`, order.ID, order.Fingerprint).Row().Scan(&first, &stored)
	if err != nil || first {
		return err
	}
	return rules.RefuseRepeat(order, stored)
}
