package server_test

import (
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/nexus/nexus/api"
	adminapi "github.com/nexus/nexus/api/admin"
	"github.com/nexus/nexus/config"
	"github.com/nexus/nexus/internal/testkit/repotest"
	"github.com/nexus/nexus/internal/testkit/servertest"
	"github.com/nexus/nexus/repo"
)

// newRigWithAccountsApart also returns the accounts database.
func newRigWithAccountsApart(t *testing.T) (r *rig, accounts *repo.DB) {
	r = newRig(t, func(c *config.Config) {
		c.Persistence.ConnectionString, c.Persistence.AccountConnectionString = repotest.Migrated(t), repotest.Migrated(t)
		db := must(repo.OpenRealm(t.Context(), c.Persistence, 1))(t)
		t.Cleanup(func() { require.NoError(t, db.Close()) })
		require.NoError(t, db.Pair(t.Context()))
		accounts = db.Accounts()
	})
	return r, accounts
}

func (r *rig) order(id string, moves ...*api.Move) error {
	return errOf(r.Transfer(r.t.Context(), &api.TransferRequest{Operation: op(), Order: id, Moves: moves}))
}

func (r *rig) buy(order string, account, character, price int64) error {
	return errOf(r.Purchase(r.t.Context(), &api.PurchaseRequest{
		Operation: op(), Order: order, Account: account, Character: character, Price: gold(price), Reason: "pack", Currencies: map[string]int64{"dust": 1},
	}))
}

// outcomesOfRacers counts how eight racers end.
func outcomesOfRacers(run func(racer int) error) map[string]int {
	var racers sync.WaitGroup
	errs := make([]error, 8)
	for i := range errs {
		racers.Go(func() { errs[i] = run(i) })
	}
	racers.Wait()
	outcomes := map[string]int{}
	for _, err := range errs {
		if refusal := api.RefusalOf(err); refusal != nil {
			outcomes[refusal.Code.String()]++
		} else if err != nil {
			outcomes[err.Error()]++
		} else {
			outcomes["done"]++
		}
	}
	return outcomes
}

func TestAnOrderThatRacesOnTwoNodesIsAppliedOnce(t *testing.T) {
	r := newRig(t)
	nodes := []*rig{r, join(t, servertest.Start(t, servertest.Like(r.node)))}
	accounts, zones := make([]int64, 8), make([]*zone, 8)
	for i := range accounts {
		accounts[i], zones[i] = r.account(), nodes[i%2].zone()
	}
	apply := func(racer int, order string, move *api.Move) error {
		if racer < 4 {
			return nodes[racer%2].order(order, move)
		}
		for request := api.NewRequest(&api.TransferRequest{Order: order, Moves: []*api.Move{move}}); ; {
			if answer := zones[racer].sync(request).Answers[0]; !answer.Later {
				return answer.Refusal.Err()
			}
		}
	}
	assert.Equal(t, map[string]int{"done": 1, "ORDER_APPLIED": 7}, outcomesOfRacers(func(i int) error { return apply(i, "one", mint(accounts[0], 100)) }))
	assert.Equal(t, map[string]int{"done": 1, "ORDER_REUSED": 7}, outcomesOfRacers(func(i int) error { return apply(i, "two", mint(accounts[i], 1)) }))
	var total int64
	for _, account := range accounts {
		total += r.gold(account)
	}
	assert.EqualValues(t, 101, total)
	assert.Equal(t, "order", refused(t, api.Code_TOO_LARGE, r.order(strings.Repeat("x", api.MaxOrderSize+1), mint(accounts[0], 1))).Field)
}

func TestAPurchaseWithAnOrderIsMadeOnceEvenAfterErasure(t *testing.T) {
	for name, start := range map[string]func(*testing.T) (*rig, *repo.DB){
		"accounts apart": newRigWithAccountsApart,
		"one database": func(t *testing.T) (*rig, *repo.DB) {
			r := newRig(t)
			return r, r.node.DB
		},
	} {
		t.Run(name, func(t *testing.T) {
			r, accounts := start(t)
			hero := r.character(nil)
			account := r.load(hero).GetCharacter().Account
			refused(t, api.Code_NOT_ENOUGH, r.buy("ann@example.com/1", account, hero, 30))
			require.NoError(t, r.order("top-up", mint(account, 100)))
			assert.Equal(t, map[string]int{"done": 1, "ORDER_APPLIED": 7}, outcomesOfRacers(func(int) error { return r.buy("ann@example.com/1", account, hero, 30) }))
			refused(t, api.Code_ORDER_REUSED, r.buy("ann@example.com/1", account, hero, 31))
			refused(t, api.Code_ORDER_REUSED, r.buy("top-up", account, hero, 30))
			assert.EqualValues(t, 70, r.gold(account))
			assert.EqualValues(t, 1, r.number(`SELECT count(*) FROM realm.parcels WHERE recipient_id = ?`, hero))

			must(adminapi.NewAdminServiceClient(r.conn).EraseAccount(t.Context(), &adminapi.AccountRequest{Account: api.Reference(account)}))(t)
			refused(t, api.Code_ORDER_APPLIED, r.buy("ann@example.com/1", account, hero, 30))
			refused(t, api.Code_ORDER_APPLIED, r.order("top-up", mint(account, 100)))
			assert.Zero(t, must(repo.Scan[int64](t.Context(), accounts, `SELECT count(*) FROM (SELECT answer FROM realm.receipts
				UNION ALL SELECT request FROM account.purchases UNION ALL SELECT uuid_send(id) FROM realm.orders) AS stored WHERE position('ann@'::bytea IN answer) > 0`))(t))
		})
	}
}

func TestWithAccountsApartAnOrderCountsOnlyOnceItIsDelivered(t *testing.T) {
	r, accounts := newRigWithAccountsApart(t)
	hero := r.character(nil)
	account := r.load(hero).GetCharacter().Account
	require.NoError(t, r.move(mint(account, 100)))

	// The price is taken, and the realm cannot deliver. A repeat must not call that done.
	r.exec(`ALTER TABLE realm.grants ADD CONSTRAINT broken CHECK (false)`)
	for range 2 {
		err := r.buy("a", account, hero, 30)
		require.Error(t, err)
		require.Nil(t, api.RefusalOf(err))
	}
	assert.EqualValues(t, 70, r.gold(account))
	must(r.DeleteCharacter(t.Context(), &api.DeleteCharacterRequest{Character: hero}))(t)
	r.exec(`ALTER TABLE realm.grants DROP CONSTRAINT broken`)
	refused(t, api.Code_NOT_FOUND, r.buy("a", account, hero, 30))
	assert.EqualValues(t, 100, r.gold(account))

	heir := must(r.CreateCharacter(t.Context(), &api.CreateCharacterRequest{Account: account, Name: "Heir"}))(t).Key
	require.NoError(t, r.buy("a", account, heir, 30), "the refund has freed the id")

	// As after a restore of the accounts database alone.
	require.NoError(t, accounts.Gorm(t.Context()).Exec(`DELETE FROM realm.orders`).Error)
	refused(t, api.Code_ORDER_APPLIED, r.buy("a", account, heir, 30))
	assert.EqualValues(t, 70, r.gold(account))
	assert.EqualValues(t, 1, r.number(`SELECT count(*) FROM realm.parcels WHERE recipient_id = ?`, heir))
}
