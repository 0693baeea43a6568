package admin_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	adminapi "github.com/nexus/nexus/api/admin"
)

func TestTheLedgerPagesThroughBothSidesOfAKeyInOrder(t *testing.T) {
	r := newRealm(t)
	// Key 7 gives, takes, does both and does neither, in runs longer than a page.
	r.sql(`INSERT INTO realm.ledger (at, operation, source_id, target_id, amount, kind, asset, reason)
		SELECT now(), uuidv7(), 7 + n / 4 % 2, 7 + n / 8 % 2, n, 'currency', 'gold', '' FROM generate_series(0, 19) AS n`)
	var amounts []int64
	for request := (&adminapi.ListLedgerRequest{Key: 7, Limit: 3}); ; {
		found := must(r.ListLedger(r.ctx, request))(t)
		for _, entry := range found.Entries {
			amounts = append(amounts, entry.Amount)
		}
		if request.Cursor = found.Next; found.Next == "" {
			break
		}
	}
	assert.Equal(t, []int64{19, 18, 17, 16, 11, 10, 9, 8, 7, 6, 5, 4, 3, 2, 1, 0}, amounts)
}
