package receipts

import (
	"slices"

	"github.com/jackc/pgx/v5"
	"gorm.io/gorm"

	"github.com/nexus/nexus/api"
	"github.com/nexus/nexus/models/realm"
	"github.com/nexus/nexus/repo"
)

// Redact empties what the answers to some operations say of these keys' items and balances.
// The receipts stay, since the other party to a trade may yet resend it, and must hear that it committed.
func Redact(tx repo.Tx, operations *gorm.DB, keys []int64) error {
	var found []*realm.Receipt
	// Locked, since the two parties to a trade may be erased at once.
	err := tx.Raw(`SELECT * FROM realm.receipts WHERE id = ANY (ARRAY(?)) ORDER BY id FOR NO KEY UPDATE`, operations).Scan(&found).Error
	if err != nil {
		return err
	}
	writes := &pgx.Batch{}
	for _, receipt := range found {
		if len(receipt.Answer) == 0 || receipt.Answer[0] <= refused { // Once wrote it, and it has no effects
			continue
		}
		answer := &api.Answer{}
		if err := answer.UnmarshalVT(receipt.Answer); err != nil {
			return err
		}
		for i, effect := range answer.Effects {
			if slices.Contains(keys, effect.Key) {
				answer.Effects[i] = &api.Effect{Key: effect.Key}
			}
		}
		if receipt.Answer, err = answer.MarshalVT(); err != nil {
			return err
		}
		writes.Queue(`UPDATE realm.receipts SET answer = $2 WHERE id = $1`, receipt.ID, receipt.Answer)
	}
	return tx.Send(writes)
}
