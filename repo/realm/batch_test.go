package realm_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/google/uuid"
	"github.com/stretchr/testify/require"

	"github.com/nexus/nexus/api"
	"github.com/nexus/nexus/config"
	"github.com/nexus/nexus/internal/testkit/pgtest"
	"github.com/nexus/nexus/internal/testkit/repotest"
	"github.com/nexus/nexus/models/account"
	"github.com/nexus/nexus/repo"
	"github.com/nexus/nexus/repo/accounts"
	"github.com/nexus/nexus/repo/realm"
	"github.com/nexus/nexus/repo/recovery"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

// A script makes requests over so few keys, items and slots that they collide all the time.
type script struct {
	*rand.Rand
	host, firstID   int64
	keys, epochs    []int64
	version, parcel int64
}

func (s *script) key() int64   { return s.keys[s.IntN(len(s.keys))] }
func (s *script) item() int64  { return s.firstID + s.Int64N(8) }
func (s *script) slot() string { return []string{"", "a", "b"}[s.IntN(3)] }

func (s *script) parent() int64 {
	if s.IntN(2) == 0 {
		return 0
	}
	return s.item()
}

func (s *script) stack() *api.Item {
	return &api.Item{Id: s.item(), Parent: s.parent(), Slot: s.slot(), Definition: "thing", Count: 1 + s.Int64N(4)}
}

func (s *script) place() *api.Place {
	return &api.Place{Key: s.key(), Parent: s.parent(), Slot: s.slot()}
}

func (s *script) stamp(i int, base int64) *api.SaveRequest {
	s.version++
	return &api.SaveRequest{Key: s.keys[i], Host: s.host, Epoch: s.epochs[i], Version: s.version, Base: base}
}

func (s *script) moves() []*api.Move {
	var move api.Move
	switch s.IntN(9) {
	case 0:
		move.Move = &api.Move_Split{Split: &api.SplitStack{Item: s.item(), From: s.key(), Count: 1, To: s.place(), NewItem: s.item()}}
	case 1:
		move.Move = &api.Move_Merge{Merge: &api.MergeStack{Item: s.item(), From: s.key(), Count: s.Int64N(2), Into: s.item(), To: s.key()}}
	case 2:
		move.Move = &api.Move_Swap{Swap: &api.SwapItems{Item: s.item(), From: s.key(), OtherItem: s.item(), OtherFrom: s.key()}}
	case 3:
		move.Move = &api.Move_Burn{Burn: &api.Burn{From: s.key(), Reason: "r", What: &api.Burn_Item{Item: s.item()}}}
	case 4:
		move.Move = &api.Move_Pay{Pay: &api.Pay{From: s.key(), To: s.key(), Currency: "gold", Amount: 1 + s.Int64N(3)}}
	case 5:
		s.parcel++
		return []*api.Move{
			{Move: &api.Move_SendParcel{SendParcel: &api.SendParcel{Parcel: s.parcel, Sender: s.key()}}},
			{Move: &api.Move_Item{Item: &api.MoveItem{Item: s.item(), From: s.key(), To: &api.Place{Key: s.parcel, Slot: s.slot()}}}},
			{Move: &api.Move_CollectParcel{CollectParcel: &api.CollectParcel{Parcel: s.parcel, By: s.key(), Slots: map[int64]string{s.item(): s.slot()}}}},
		}
	default:
		move.Move = &api.Move_Item{Item: &api.MoveItem{Item: s.item(), From: s.key(), To: s.place()}}
	}
	return []*api.Move{&move}
}

func (s *script) request(bases []int64) *api.Request {
	if i := s.IntN(len(s.keys)); s.IntN(3) == 0 {
		save := s.stamp(i, bases[i])
		save.Data = &api.Data{
			Items: []*api.Item{s.stack(), s.stack()}[:1+s.IntN(2)], Currencies: map[string]int64{"gold": s.Int64N(4)},
			State: &api.State{Pets: map[string]*api.Pet{s.slot() + "pet": {Level: s.Uint32()}}},
		}
		save.Removed = &api.Removed{Items: []int64{s.item()}[:s.IntN(4)/3], Pets: []string{s.slot() + "pet"}[:s.IntN(2)]}
		return &api.Request{Request: &api.Request_Save{Save: save}}
	}
	transfer := &api.TransferRequest{Operation: uuid.Must(uuid.NewV7()).String(), Moves: s.moves()}
	for i := range s.keys {
		transfer.Saves = append(transfer.Saves, s.stamp(i, bases[i]))
	}
	return &api.Request{Request: &api.Request_Transfer{Transfer: transfer}}
}

// A testRealm is a new database with two claimed characters. Every one has the same ids.
type testRealm struct {
	t     *testing.T
	db    *repo.DB
	store *realm.Store
	script
}

func newRealm(t *testing.T) *testRealm {
	r := &testRealm{t: t, db: repotest.New(t)}
	var err error
	r.store, err = realm.NewStore(t.Context(), r.db, config.Default())
	require.NoError(t, err)
	r.firstID, err = r.db.TakeIDs(t.Context(), 100_000)
	require.NoError(t, err)
	r.parcel = r.firstID + 100
	r.host, err = realm.NewHosts(r.db, time.Hour).Register(t.Context(), "zone", "")
	require.NoError(t, err)
	for _, name := range []string{"alice", "bob"} {
		owner := account.Account{Username: name}
		require.NoError(t, r.db.Transact(t.Context(), func(tx repo.Tx) error { return accounts.Create(tx, &owner) }))
		key := r.commit(&api.Request{Request: &api.Request_CreateCharacter{CreateCharacter: &api.CreateCharacterRequest{Account: owner.ID, Name: name}}})[0].Key
		claim := r.commit(&api.Request{Request: &api.Request_Claim{Claim: &api.ClaimRequest{Host: r.host, Key: key}}})[0]
		r.keys, r.epochs = append(r.keys, key), append(r.epochs, claim.Epoch)
	}
	return r
}

func (r *testRealm) commit(requests ...*api.Request) (answers []*api.Answer) {
	var batch []realm.Work
	for _, request := range requests {
		work, refusal := r.store.Prepare(request)
		require.NoError(r.t, refusal.Err())
		batch = append(batch, work)
	}
	outcomes, err := r.store.Commit(r.t.Context(), batch)
	require.NoError(r.t, err)
	for _, outcome := range outcomes {
		answers = append(answers, outcome.Answer)
	}
	return answers
}

func (r *testRealm) dump() (rows []string) {
	require.NoError(r.t, r.db.Gorm(r.t.Context()).Raw(`SELECT i::text FROM realm.items AS i UNION ALL SELECT p::text FROM realm.pets AS p
		UNION ALL SELECT (id, version, transfer_version, item_count, amounts)::text FROM realm.keys
		UNION ALL SELECT (source_id, target_id, item_id, into_id, amount, kind)::text FROM realm.ledger ORDER BY 1`).Scan(&rows).Error)
	return rows
}

func TestBatchingIsInvisible(t *testing.T) {
	for seed := range uint64(3) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			t.Parallel()
			single, batched := newRealm(t), newRealm(t)
			single.Rand = rand.New(rand.NewPCG(seed, 0))
			bases, codes := make([]int64, 2), map[api.Code]int{}
			for range 25 {
				var requests []*api.Request
				var want []*api.Answer
				for len(requests) < 40 {
					request := single.request(bases)
					if request.Validate() != nil {
						continue
					}
					answer := single.commit(request)[0]
					codes[answer.Refusal.GetCode()]++
					for _, save := range request.Saves() {
						i := slices.Index(single.keys, save.Key)
						save.Host, save.Epoch = batched.host, batched.epochs[i]
						if answer.Refusal == nil {
							bases[i] = save.Version
						}
					}
					requests, want = append(requests, request), append(want, answer)
				}
				for i, answer := range batched.commit(requests...) {
					require.True(t, want[i].EqualVT(answer), "%v\nalone: %v\nin a batch: %v", requests[i], want[i], answer)
				}
				require.Equal(t, single.dump(), batched.dump())
				faults, err := recovery.Verify(t.Context(), batched.db)
				require.NoError(t, err)
				require.Empty(t, faults)
			}
			for _, code := range []api.Code{api.Code_CODE_UNSPECIFIED, api.Code_NOT_YOURS, api.Code_SLOT_TAKEN, api.Code_CONTAINER_CYCLE} {
				require.Greater(t, codes[code], 5, "the script must often meet %s", code)
			}
		})
	}
}
