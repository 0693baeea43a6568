package tests

import (
	"fmt"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/google/uuid"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/nexus/nexus/api"
	"github.com/nexus/nexus/client"
	"github.com/nexus/nexus/internal/testkit/pgtest"
	"github.com/nexus/nexus/internal/testkit/repotest"
	"github.com/nexus/nexus/repo"
)

// A buyer is a character whose account starts with 100 gold.
type buyer struct{ account, character int64 }

func (z *zone) newBuyer() buyer {
	account := z.newAccount()
	z.ok(z.Transfer(z.t.Context(), mintGold(account, 100)))
	return buyer{account, z.newCharacter(account)}
}

func (b buyer) order(price int64) *api.PurchaseRequest {
	return &api.PurchaseRequest{
		Operation: uuid.Must(uuid.NewV7()).String(), Account: b.account, Character: b.character, Reason: "starter pack", Label: "shop",
		Price: &api.Money{Currency: "gold", Amount: price}, Items: []*api.Item{{Definition: "sword", Count: 1}}, Currencies: map[string]int64{"silver": 7},
	}
}

func (z *zone) parcels(b buyer) []*api.Snapshot {
	return z.ok(z.ListParcels(z.t.Context(), &api.ListParcelsRequest{Recipient: b.character})).List
}

func TestAPurchaseIsTheSameWithOneDatabaseOrTwo(t *testing.T) {
	t.Parallel()
	for name, accounts := range map[string]string{"one": "", "two": pgtest.Empty(t)} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := newShard(t, accounts)
			ada, bob := s.newBuyer(), s.newBuyer()
			order := ada.order(30)
			var resends sync.WaitGroup
			for range 8 {
				resends.Go(func() {
					_, err := s.Purchase(t.Context(), order)
					assert.NoError(t, err)
				})
			}
			resends.Wait()
			parcels := s.parcels(ada)
			require.Len(t, parcels, 1)
			assert.Equal(t, parcels[0].Key, s.ok(s.Purchase(t.Context(), order)).Key)
			assert.Equal(t, "shop", parcels[0].GetParcel().Label)
			assert.Equal(t, "sword", parcels[0].Data.Items[0].Definition)
			assert.EqualValues(t, 7, parcels[0].Data.Currencies["silver"])

			order.Price.Amount = 1
			s.refused(api.Code_OPERATION_REUSED)(s.Purchase(t.Context(), order))
			s.refused(api.Code_NOT_ENOUGH)(s.Purchase(t.Context(), ada.order(71)))
			s.refused(api.Code_NOT_FOUND)(s.Purchase(t.Context(), buyer{ada.account, bob.character}.order(1)))
			for field, spoil := range map[string]func(*api.PurchaseRequest){
				"operation":    func(r *api.PurchaseRequest) { r.Operation = "" },
				"price":        func(r *api.PurchaseRequest) { r.Price = nil },
				"price.amount": func(r *api.PurchaseRequest) { r.Price.Amount = -5 },
				"items":        func(r *api.PurchaseRequest) { r.Items, r.Currencies = nil, nil },
				"items[0]":     func(r *api.PurchaseRequest) { r.Items[0].Slot = "hand" },
				"currencies":   func(r *api.PurchaseRequest) { r.Currencies["silver"] = 0 },
				"reason":       func(r *api.PurchaseRequest) { r.Reason = "a\x00b" },
			} {
				bad := ada.order(1)
				spoil(bad)
				_, err := s.Purchase(t.Context(), bad)
				assert.Equal(t, field, api.RefusalOf(err).GetField())
			}
			assert.EqualValues(t, 70, s.gold(ada.account))

			host, err := client.Connect(t.Context(), client.Options{Addrs: []string{s.node.addr}, Key: s.key, Name: "shop"})
			require.NoError(t, err)
			defer dropHost(host)
			hero := claimAll(t, host, []int64{bob.character})[0]
			order = bob.order(100)
			order.Operation = ""
			host.Purchase(order)
			host.Transfer(client.Collect(client.Key(answers[client.Created](t, host)[0].Key), hero, nil, nil))
			assert.EqualValues(t, 7, answers[client.Transferred](t, host)[0].Effects[0].Currencies["silver"])
			assert.Zero(t, s.gold(bob.account))
			s.env.succeed(t, "verify")
		})
	}
}

// A step is a write that a test can hold up: as it is made, or inside its COMMIT.
type step struct {
	db            *repo.DB
	event, moment string
}

var gates atomic.Int64

// hold makes the step wait. Reached returns once it does, and release lets it go on.
func (s step) hold(t *testing.T) (reached, release func()) {
	db, gate := s.db.Gorm(t.Context()), gates.Add(1)
	require.NoError(t, db.Exec(fmt.Sprintf(`CREATE FUNCTION hold%[1]d() RETURNS trigger LANGUAGE plpgsql SET lock_timeout = 0
			AS 'BEGIN PERFORM pg_advisory_xact_lock_shared(%[1]d); RETURN NULL; END';
		CREATE CONSTRAINT TRIGGER hold%[1]d AFTER %[2]s INITIALLY %[3]s FOR EACH ROW EXECUTE FUNCTION hold%[1]d()`, gate, s.event, s.moment)).Error)
	holder := db.Begin()
	require.NoError(t, holder.Exec(`SELECT pg_advisory_xact_lock(?)`, gate).Error)
	inside := fmt.Sprint(`pg_locks WHERE locktype = 'advisory' AND classid = 0 AND mode = 'ShareLock' AND objid = `, gate)
	reached = func() { require.Eventually(t, func() bool { return count(t, s.db, inside) > 0 }, patience, pollEvery) }
	return reached, func() {
		require.NoError(t, holder.Rollback().Error)
		require.NoError(t, db.Exec(`SELECT pg_advisory_xact_lock(?)`, gate).Error) // until the step's transaction has ended
	}
}

// crashAt kills the node once a purchase has reached a step, and starts another.
func (s *shard) crashAt(t *testing.T, at step, order *api.PurchaseRequest, onTheWay func()) {
	reached, release := at.hold(t)
	var buying sync.WaitGroup
	buying.Go(func() {
		_, err := s.Purchase(t.Context(), order)
		assert.Error(t, err)
	})
	onTheWay()
	reached()
	s.node.kill()
	buying.Wait()
	release()
	s.open(t)
}

func awaitOutbox(t *testing.T, accounts *repo.DB) {
	require.Eventually(t, func() bool {
		return count(t, accounts, `account.purchases WHERE delivered_in = 0 AND refusal IS NULL`) == 0
	}, patience, pollEvery)
}

func TestAPurchaseSurvivesACrashAtEveryStep(t *testing.T) {
	t.Parallel()
	for _, moment := range []string{"IMMEDIATE", "DEFERRED"} { // the step is undone, or commits with nobody to hear it
		t.Run(moment, func(t *testing.T) {
			t.Parallel()
			database := pgtest.Empty(t)
			s, accounts := newShard(t, database), repotest.Open(t, database)
			debit, grant := step{accounts, "INSERT ON account.purchases", moment}, step{s.db, "INSERT ON realm.parcels", moment}
			note := step{accounts, "UPDATE ON account.purchases", moment}
			for _, at := range []step{debit, grant, note} {
				ada, paid := s.newBuyer(), 1
				if at == debit && moment == "IMMEDIATE" {
					paid = 0
				}
				order := ada.order(30)
				s.crashAt(t, at, order, func() {})
				awaitOutbox(t, accounts) // with no help from the game
				assert.Len(t, s.parcels(ada), paid, at.event)
				assert.EqualValues(t, 100-30*paid, s.gold(ada.account), at.event)

				s.ok(s.Purchase(t.Context(), order))
				assert.Len(t, s.parcels(ada), 1, at.event)
				assert.EqualValues(t, 70, s.gold(ada.account), at.event)
			}

			// The character goes between the debit and the grant, so the price is refunded.
			for _, at := range []step{{s.db, "UPDATE ON realm.grants", moment}, note} {
				ada := s.newBuyer()
				order := ada.order(30)
				debiting, debited := debit.hold(t)
				s.crashAt(t, at, order, func() {
					debiting()
					s.ok(s.DeleteCharacter(t.Context(), &api.DeleteCharacterRequest{Character: ada.character}))
					debited()
				})
				awaitOutbox(t, accounts)
				s.env.succeed(t, "character", "undelete", fmt.Sprint("id:", ada.character))
				s.refused(api.Code_NOT_FOUND)(s.Purchase(t.Context(), order))
				assert.EqualValues(t, 100, s.gold(ada.account), at.event)
				assert.Empty(t, s.parcels(ada), at.event)
			}
			s.env.succeed(t, "verify")
		})
	}
}

func TestRestoringARealmReplaysItsPurchasesOnce(t *testing.T) {
	t.Parallel()
	database := pgtest.Empty(t)
	s, other, accounts := newShard(t, database), newShard(t, database), repotest.Open(t, database)
	ada, bob := s.newBuyer(), other.newBuyer()
	require.Equal(t, ada.character, bob.character, "each realm counts its own ids")
	first := ada.order(10)
	collect := &api.CollectParcel{Parcel: s.ok(s.Purchase(t.Context(), first)).Key, By: ada.character}
	s.ok(s.Transfer(t.Context(), &api.TransferRequest{Operation: ada.order(0).Operation, Moves: []*api.Move{{Move: &api.Move_CollectParcel{CollectParcel: collect}}}}))
	other.refused(api.Code_OPERATION_REUSED)(other.Purchase(t.Context(), first))
	file := backUp(t, s.env)
	lost := s.ok(s.Purchase(t.Context(), ada.order(20))).Key
	newcomer := s.newBuyer()
	s.ok(s.Purchase(t.Context(), newcomer.order(40)))
	other.ok(other.Purchase(t.Context(), bob.order(5)))

	for range 2 {
		s.node.kill()
		restored := pgtest.Empty(t)
		s.env = sharing(restored, database)
		s.env.succeed(t, "restore", file)
		s.env.succeed(t, "take-over")
		s.open(t)
		var identity, recoveredAt int64
		require.NoError(t, repotest.Open(t, restored).Gorm(t.Context()).Raw(`SELECT max(value) FILTER (WHERE name = 'identity'),
			max(value) FILTER (WHERE name = 'recovered_at') FROM realm.counters`).Row().Scan(&identity, &recoveredAt))
		due := fmt.Sprintf(`account.purchases WHERE realm_id = %d AND delivered_in < %d AND refusal IS NULL`, identity, recoveredAt)
		require.Eventually(t, func() bool { return count(t, accounts, due) == 0 }, patience, pollEvery)

		parcels := s.parcels(ada)
		require.Len(t, parcels, 1, "the first was collected before the backup")
		assert.Equal(t, lost, parcels[0].Key)
		assert.EqualValues(t, 70, s.gold(ada.account))
		assert.EqualValues(t, 100, s.gold(newcomer.account), "its character is gone, so it is refunded")
		assert.Len(t, other.parcels(bob), 1)
		s.env.succeed(t, "verify")
	}
}
