package realm

import (
	"cmp"
	"context"
	"fmt"

	"github.com/jackc/pgx/v5"

	"github.com/nexus/nexus/api"
	"github.com/nexus/nexus/models/account"
	"github.com/nexus/nexus/models/realm"
	"github.com/nexus/nexus/repo"
)

// Load answers a batch of reads, all as of one moment.
func (s *Store) Load(ctx context.Context, batch []Work) ([]Outcome, error) {
	return s.route(ctx, batch, (*Store).load)
}

func (s *Store) load(ctx context.Context, batch []Work) ([]Outcome, error) {
	outcomes := make([]Outcome, len(batch))
	var booked booking
	err := s.db.Workers().Pipeline(ctx, repo.Reading, func(sender repo.Sender) (*pgx.Batch, error) {
		found, err := findKeys(sender, batch)
		if err == nil {
			err = s.findUnusedVaults(ctx, sender, batch, found)
		}
		if err != nil {
			return nil, err
		}
		reads, wholes, outlines := &pgx.Batch{}, newLoader(whole), newLoader(outline)
		for i, work := range batch {
			if outcomes[i].Behind = booked.isFull(); outcomes[i].Behind {
				continue
			}
			answer := &api.Answer{}
			outcomes[i].Answer = answer
			switch load, key := work.GetLoad(), found.byID[work.GetLoad().Target()]; {
			case load == nil && work.GetListParcels() == nil && !showsMore(work.GetListCharacters()):
				answer.List = outlines.addAll(found.lists[i])
			case load.GetWorld() != "" && key == nil:
				answer.Refusal = api.RefuseKey(api.Code_NOT_FOUND, load.Target(), "there is no world %q", load.World).In("world")
			case load != nil && (key == nil || key.Kind == realm.KindDeleted):
				answer.Refusal = api.RefuseKey(api.Code_NOT_FOUND, load.Key, "there is no key %d", load.Key).In("key")
			case !booked.take(work.Room, append(found.lists[i], key)...):
				answer.Later = true
			case load != nil:
				answer.Snapshot = wholes.add(key)
			case work.GetListCharacters() != nil:
				answer.List = loadForSelection(reads, found.lists[i], work.GetListCharacters())
			default:
				answer.List = wholes.addAll(found.lists[i])
			}
		}
		wholes.queue(reads)
		outlines.queue(reads)
		return reads, nil
	})
	booked.cancelIf(err)
	for _, outcome := range outcomes {
		addRevisions(outcome.Answer.GetSnapshot())
		addRevisions(outcome.Answer.GetList()...)
	}
	return outcomes, err
}

// foundKeys are the key rows that a batch of reads names, and those that each of its listings matches.
type foundKeys struct {
	byID  map[int64]*realm.Key
	lists map[int][]*realm.Key
}

func findKeys(sender repo.Sender, batch []Work) (foundKeys, error) {
	found := foundKeys{make(map[int64]*realm.Key, len(batch)), map[int][]*realm.Key{}}
	reads := &pgx.Batch{}
	var accounts, others []int64
	for i, work := range batch {
		switch load := work.GetLoad(); {
		case load == nil:
			query, args := listing(work.Request)
			if query == "" {
				return found, fmt.Errorf("no query lists a %T", work.Payload())
			}
			keys.Select(reads, func(key *realm.Key) { found.lists[i] = append(found.lists[i], new(*key)) },
				`WHERE id = ANY (ARRAY(`+query+`)) ORDER BY id`, args...)
		case api.IsAccount(load.Key):
			accounts = append(accounts, load.Key)
		default:
			others = append(others, load.Target())
		}
	}
	if len(accounts) > 0 {
		wallets.Select(reads, func(wallet *account.Wallet) { found.byID[wallet.AccountID] = walletKey(wallet) }, `WHERE account_id = ANY($1)`, accounts)
	}
	if len(others) > 0 {
		keys.Select(reads, func(key *realm.Key) { found.byID[key.ID] = new(*key) }, `WHERE id = ANY($1)`, others)
	}
	return found, sender.Send(reads)
}

// listing returns the query for the keys on one page, or none for a request that is no listing.
func listing(request *api.Request) (query string, args []any) {
	switch r := request.Request.(type) {
	case *api.Request_ListCharacters:
		return `SELECT id FROM realm.characters WHERE account_id = $1 AND deleted_at IS NULL`, []any{r.ListCharacters.GetAccount()}
	case *api.Request_ListPlots:
		return listPlots(r.ListPlots)
	case *api.Request_ListParcels:
		return listParcels(r.ListParcels)
	}
	return "", nil
}

// page completes a listing whose conditions use the parameters from $3 on.
func page(table, conditions string, after int64, limit int32, args ...any) (string, []any) {
	return `SELECT id FROM ` + table + ` WHERE id > $1 AND ` + conditions + ` ORDER BY id LIMIT $2`,
		append([]any{after, cmp.Or(limit, api.DefaultPageSize)}, args...)
}
