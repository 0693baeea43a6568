package realm

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/nexus/nexus/api"
	"github.com/nexus/nexus/internal/rules"
	"github.com/nexus/nexus/repo"
	"github.com/nexus/nexus/repo/accounts"
)

// accountsTimeout is the longest that a shared accounts database can keep a worker from the realm's saves.
const accountsTimeout = 2 * time.Second

var errAccountsAway = errors.New("the accounts database did not answer")

// Accounts returns the store that holds the accounts' wallets, which may be this one.
func (s *Store) Accounts() *Store { return cmp.Or(s.accounts, s) }

// checkOneDatabase refuses a transfer that no one transaction can make.
func checkOneDatabase(request *api.Request) *api.Refusal {
	if request.GetTransfer() == nil {
		return nil
	}
	if keys := request.Keys(); len(keys) > 0 && api.IsAccount(keys[0]) && (!api.IsAccount(keys[len(keys)-1]) || request.CarriesMessages()) {
		return api.RefuseKey(api.Code_ACROSS_DATABASES, keys[0], "accounts have a database of their own, so no transfer joins one to a realm's key or a message: use Purchase").In("moves")
	}
	return nil
}

// onWallets reports whether the work is on accounts alone.
func (w Work) onWallets() bool {
	if w.GetTransfer() == nil && w.GetLoad() == nil {
		return false
	}
	keys := w.Keys() // A transfer of messages alone has none.
	return len(keys) > 0 && api.IsAccount(keys[0])
}

// route runs each part of a batch on the store that holds its keys. The parts share no row, so their
// order does not matter. Trouble with the accounts database holds up only the requests that need it.
func (s *Store) route(ctx context.Context, batch []Work, run func(*Store, context.Context, []Work) ([]Outcome, error)) ([]Outcome, error) {
	if s.accounts == nil {
		return run(s, ctx, batch)
	}
	var ofRealm, ofAccounts []Work
	for _, work := range batch {
		if work.onWallets() {
			ofAccounts = append(ofAccounts, work)
		} else {
			ofRealm = append(ofRealm, work)
		}
	}
	var fromRealm, fromAccounts []Outcome
	var err error
	if len(ofRealm) > 0 {
		if fromRealm, err = run(s, ctx, ofRealm); err != nil {
			return nil, err
		}
	}
	if len(ofAccounts) > 0 {
		err = s.accounts.briefly(ctx, func(ctx context.Context) (err error) {
			fromAccounts, err = run(s.accounts, ctx, ofAccounts)
			return err
		})
	}
	outcomes := make([]Outcome, len(batch))
	for i, work := range batch {
		switch {
		case !work.onWallets():
			if outcomes[i], fromRealm = fromRealm[0], fromRealm[1:]; api.IsAccount(outcomes[i].Stuck) {
				outcomes[i].Cause = errAccountsAway
			}
		case err != nil:
			outcomes[i] = Outcome{Stuck: work.Keys()[0], Cause: fmt.Errorf("%w: %w", errAccountsAway, err)}
		default:
			outcomes[i], fromAccounts = fromAccounts[0], fromAccounts[1:]
		}
	}
	return outcomes, nil
}

// briefly runs work that may wait for this store's database neither long, nor at all while it is known to be away.
func (s *Store) briefly(ctx context.Context, work func(context.Context) error) error {
	if err := s.db.Reachable(); err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, accountsTimeout)
	defer cancel()
	return work(ctx)
}

// readAccounts counts the wanted accounts as locked if their database fails, so only the requests that need them are tried again.
func (s *source) readAccounts(batch *pgx.Batch, facts *rules.Facts) {
	wanted := facts.Accounts.Wanted()
	err := readBars(s.ctx, s.accounts, batch, wanted, func(id int64, barred *api.Refusal) { facts.Accounts.Put(id, &rules.Account{Barred: barred}) })
	if err != nil {
		for _, account := range wanted {
			facts.Locked[account] = true
		}
	}
}

// readBars reads accounts with the batch, or at once if they have a database of their own.
func readBars(ctx context.Context, own *Store, batch *pgx.Batch, ids []int64, found func(id int64, barred *api.Refusal)) error {
	if len(ids) == 0 {
		return nil
	}
	queue := func(batch *pgx.Batch) *pgx.Batch {
		accounts.ReadBars(batch, ids, found)
		return batch
	}
	if own == nil {
		queue(batch)
		return nil
	}
	return own.briefly(ctx, func(ctx context.Context) error {
		return own.db.Workers().Pipeline(ctx, repo.Reading, func(repo.Sender) (*pgx.Batch, error) { return queue(&pgx.Batch{}), nil })
	})
}
