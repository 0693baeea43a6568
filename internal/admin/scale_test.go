package admin_test

import (
	"maps"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/nexus/nexus/api"
	adminapi "github.com/nexus/nexus/api/admin"
)

// populate gives the realm this many accounts, characters and audit entries, and a suspension for one in a hundred.
func (r *testRealm) populate(size int) {
	for _, statement := range []string{
		`INSERT INTO account.accounts (username, email, scheme, salt, verifier, role, created_at)
			SELECT 'player' || n, 'player' || n || '@example.com', 'argon2id', decode(md5(n::text), 'hex'), sha256(int4send(n)),
				'Regular', now() FROM generate_series(1, ?) n`,
		`INSERT INTO account.suspensions (account_id, starts_at, reason, imposed_by)
			SELECT n, now(), 'botting', 'gm' FROM generate_series(7, ?, 100) n`,
		`INSERT INTO realm.keys (id, account_id, host_id, epoch, version, transfer_version, reserved_for, item_count, kind)
			SELECT 20000000000 + n, n, 0, 0, 0, 0, 0, 0, 'character' FROM generate_series(1, ?) n`,
		`INSERT INTO realm.characters SELECT c.* FROM realm.characters model, generate_series(1, ?) n, jsonb_populate_record(model, jsonb_build_object(
			'id', 20000000000 + n, 'account_id', n, 'slot', 1, 'name', 'Hero' || n, 'deleted_at', CASE n % 10 WHEN 3 THEN now() END)) c`,
		`INSERT INTO ops.audit (at, actor, channel, action, target, key_id, outcome)
			SELECT now(), 'gm' || n % 20, 'cli', 'account.lock', 'player' || n, n, 'done' FROM generate_series(1, ?) n`,
	} {
		require.NoError(r.t, r.db.Gorm(r.ctx).Exec(statement, size).Error)
	}
	require.NoError(r.t, r.db.Gorm(r.ctx).Exec(`VACUUM ANALYZE`).Error)
}

type read func(*testRealm) (any, error)

func directory(login string) read {
	return func(r *testRealm) (any, error) {
		return r.signOn.GetCredential(r.ctx, &api.GetCredentialRequest{Login: login})
	}
}

func accounts(page *adminapi.PageRequest) read {
	return func(r *testRealm) (any, error) { return r.ListAccounts(r.ctx, page) }
}

func characters(request *adminapi.SearchCharactersRequest) read {
	return func(r *testRealm) (any, error) { return r.SearchCharacters(r.ctx, request) }
}

func audit(request *adminapi.ListAuditRequest) read {
	return func(r *testRealm) (any, error) { return r.ListAudit(r.ctx, request) }
}

// A contender is one side of a comparison.
type contender struct {
	name      string
	testRealm *testRealm
	read      read
}

// compare reports each contender's median. They take turns, so that noise falls on all alike.
func compare(b *testing.B, contenders ...contender) {
	times := make([][]time.Duration, len(contenders))
	for b.Loop() {
		for i, c := range contenders {
			start := time.Now()
			_, err := c.read(c.testRealm)
			times[i] = append(times[i], time.Since(start))
			require.NoError(b, err)
		}
	}
	b.ReportMetric(0, "ns/op")
	for i, c := range contenders {
		slices.Sort(times[i])
		b.ReportMetric(float64(times[i][len(times[i])/2].Microseconds()), "µs-"+c.name)
	}
}

// BenchmarkReads shows that no read grows with the realm, and that the directory
// takes as long over an account that is not there.
func BenchmarkReads(b *testing.B) {
	small, large := newRealm(b), newRealm(b)
	small.populate(10_000)
	large.populate(1_000_000)
	b.Run("existence", func(b *testing.B) {
		compare(b, contender{"known", large, directory("player5000")}, contender{"unknown", large, directory("player500x")})
	})
	reads := map[string]read{
		"directory":          directory("player5000"),
		"accounts/page":      accounts(&adminapi.PageRequest{Cursor: "5000"}),
		"accounts/prefix":    accounts(&adminapi.PageRequest{Prefix: "PLAYER5"}),
		"characters/page":    characters(&adminapi.SearchCharactersRequest{Page: &adminapi.PageRequest{Cursor: "0:Hero5"}}),
		"characters/prefix":  characters(&adminapi.SearchCharactersRequest{Page: &adminapi.PageRequest{Prefix: "hero5"}}),
		"characters/deleted": characters(&adminapi.SearchCharactersRequest{Deleted: true}),
		"characters/account": characters(&adminapi.SearchCharactersRequest{Account: "player5000"}),
		"audit/page":         audit(&adminapi.ListAuditRequest{Page: &adminapi.PageRequest{Cursor: "5000"}}),
		"audit/actor":        audit(&adminapi.ListAuditRequest{Actor: "gm7"}),
		"audit/prefix":       audit(&adminapi.ListAuditRequest{Page: &adminapi.PageRequest{Prefix: "player5"}}),
	}
	for _, name := range slices.Sorted(maps.Keys(reads)) {
		b.Run(name, func(b *testing.B) {
			compare(b, contender{"10k", small, reads[name]}, contender{"1M", large, reads[name]})
		})
	}
}
