package tests

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/nexus/nexus/api"
	"github.com/nexus/nexus/client"
	"github.com/nexus/nexus/internal/testkit/repotest"
)

func TestOneStuckCharacterHoldsUpNoneWhoShareItsGuildBank(t *testing.T) {
	t.Parallel()
	for cause, lock := range map[string]string{
		"its key is locked":           `SELECT FROM realm.keys WHERE id = ? FOR UPDATE`,
		"its row is locked":           `SELECT FROM realm.characters WHERE id = ? FOR UPDATE`,
		"PostgreSQL rejects its save": "",
	} {
		t.Run(cause, func(t *testing.T) {
			t.Parallel()
			s := newStage(t, repotest.Migrated(t))
			addr := onDatabase(s.database, crowded...).serve(t).addr
			host, troubled := s.connect(addr), s.connect(addr)
			keys := s.characters(host, addr, 11, &api.Data{Currencies: map[string]int64{"gold": 100}})
			host.CreateGuild("Savers", keys[0], "")
			bank := client.Key(answers[client.Created](t, host)[0].Key)
			stuck, mates := claimAll(t, troubled, keys[:1])[0], claimAll(t, host, keys[1:])

			db := s.db.Gorm(t.Context())
			holder := db.Begin()
			defer holder.Rollback()
			if lock != "" {
				require.NoError(t, holder.Exec(lock, stuck.Key()).Error)
			} else {
				require.NoError(t, db.Exec(`ALTER TABLE realm.characters ADD CONSTRAINT poison CHECK (xp <> 666)`).Error)
			}
			stuck.State.Progress.Xp = 666
			troubled.Transfer(client.Pay(stuck, bank, "gold", 50))
			stuck.Save()

			// The last rounds are beside the stuck save, which leaves once the deposit has given way.
			deposited := 0
			for roundsSinceBusy, began := 0, time.Now(); roundsSinceBusy < 5; deposited += len(mates) {
				require.Less(t, time.Since(began), patience)
				for _, mate := range mates {
					mate.Currencies["gold"]++
					host.Transfer(client.Pay(mate, bank, "gold", 1))
					mate.Save()
				}
				require.Len(t, answers[client.Transferred](t, host), len(mates))
				if roundsSinceBusy > 0 {
					roundsSinceBusy++
				}
				for event := range troubled.Poll() {
					require.IsType(t, client.Refused{}, event)
					require.Equal(t, api.Code_BUSY, event.(client.Refused).Refusal.Code)
					roundsSinceBusy = 1
				}
			}
			assert.Equal(t, []int64{int64(deposited)}, s.numbers(`SELECT amounts[1] FROM realm.keys WHERE id = ?`, int64(bank)))

			require.NoError(t, holder.Rollback().Error)
			require.NoError(t, db.Exec(`ALTER TABLE realm.characters DROP CONSTRAINT IF EXISTS poison`).Error)
			require.Len(t, answers[client.Saved](t, troubled), 1)
			assert.Equal(t, []int64{100}, s.numbers(`SELECT amounts[1] FROM realm.keys JOIN realm.characters USING (id) WHERE xp = 666`))
		})
	}
}
