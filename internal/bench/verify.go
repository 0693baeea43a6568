package bench

import (
	"context"
	"fmt"
	"hash/maphash"

	"github.com/nexus/nexus/api"
	"github.com/nexus/nexus/client"
	"github.com/nexus/nexus/config"
	"github.com/nexus/nexus/repo"
	"github.com/nexus/nexus/repo/realm"
)

// A tally is what a key should hold. The workloads keep it by their own arithmetic, and never from
// what nexus answers.
type tally struct {
	x, y, z  float64
	xp, gold int64
	items    uint64 // the sum of their fingerprints
}

var seed = maphash.MakeSeed()

func fingerprint(id, count int64, durability int32) uint64 {
	return maphash.Comparable(seed, [3]int64{id, count, int64(durability)})
}

func fingerprintOf(item *client.Item) uint64 {
	return fingerprint(item.ID(), item.Count, item.Durability)
}

func tallyOf(data *api.Data) tally {
	position := data.GetState().GetPosition()
	t := tally{
		x: position.GetX(), y: position.GetY(), z: position.GetZ(),
		xp: data.GetState().GetProgress().GetXp(), gold: data.GetCurrencies()[gold],
	}
	for _, item := range data.GetItems() {
		t.items += fingerprint(item.Id, item.Count, item.Durability)
	}
	return t
}

// verify reads every key straight from the database, and returns how many are as they should be.
func verify(ctx context.Context, database string, holders []*holder) (verified int, err error) {
	db, err := repo.Open(ctx, database, 1)
	if err != nil {
		return 0, err
	}
	defer db.Close()
	store, err := realm.NewStore(ctx, db, config.Default())
	if err != nil {
		return 0, err
	}
	for verified < len(holders) {
		chunk := holders[verified:min(verified+100, len(holders))]
		loads := make([]realm.Work, len(chunk))
		for i, h := range chunk {
			loads[i].Request = &api.Request{Request: &api.Request_Load{Load: &api.LoadRequest{Key: h.key}}}
		}
		answers, err := store.Load(ctx, loads)
		if err != nil {
			return verified, err
		}
		for i, h := range chunk {
			if answers[i].Behind {
				break
			}
			if stored := tallyOf(answers[i].Answer.GetSnapshot().GetData()); stored != h.want {
				return verified, fmt.Errorf("a confirmed write is missing: key %d holds %+v, and should hold %+v", h.key, stored, h.want)
			}
			verified++
		}
	}
	return verified, nil
}
