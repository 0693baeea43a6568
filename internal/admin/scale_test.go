package admin_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/nexus/nexus/api"
)

// populate gives the realm this many accounts, characters and audit entries, and a suspension for one in a hundred.
func (r *realm) populate(size int) {
	for _, statement := range []string{
		`INSERT INTO account.accounts (username, email, scheme, salt, verifier, role, locked, created_at)
			SELECT 'player' || n, 'player' || n || '@example.com', 'argon2id', decode(md5(n::text), 'hex'), sha256(int4send(n)),
				'Regular', false, now() FROM generate_series(1, $1) n`,
		`INSERT INTO account.suspensions (account_id, starts_at, reason, imposed_by)
			SELECT n, now(), 'botting', 'gm' FROM generate_series(7, $1, 100) n`,
		`INSERT INTO realm.keys (id, account_id, host_id, epoch, version, transfer_version, reserved_for, item_count, kind)
			SELECT 20000000000 + n, n, 0, 0, 0, 0, 0, 0, 'character' FROM generate_series(1, $1) n`,
		`INSERT INTO realm.characters SELECT c.* FROM realm.characters model, generate_series(1, $1) n, jsonb_populate_record(model, jsonb_build_object(
			'id', 20000000000 + n, 'account_id', n, 'slot', 1, 'name', 'Hero' || n, 'deleted_at', CASE n % 10 WHEN 3 THEN now() END)) c`,
		`INSERT INTO ops.audit (at, actor, channel, action, target, key_id, outcome)
			SELECT now(), 'gm' || n % 20, 'cli', 'account.lock', 'player' || n, n, 'done' FROM generate_series(1, $1) n`,
	} {
		require.NoError(r.t, r.db.Gorm(r.ctx).Exec(statement, size).Error)
	}
	require.NoError(r.t, r.db.Gorm(r.ctx).Exec(`VACUUM ANALYZE`).Error)
}

// BenchmarkReads shows that no read grows with the realm, and that the directory
// takes as long over an account that is not there.
func BenchmarkReads(b *testing.B) {
	for _, size := range []int{10_000, 1_000_000} {
		b.Run(fmt.Sprint(size), func(b *testing.B) {
			r := newRealm(b)
			r.populate(size)
			directory := func(login string) func() (any, error) {
				return func() (any, error) { return r.signOn.GetCredential(r.ctx, &api.GetCredentialRequest{Login: login}) }
			}
			accounts := func(page *api.PageRequest) func() (any, error) {
				return func() (any, error) { return r.ListAccounts(r.ctx, page) }
			}
			characters := func(request *api.SearchCharactersRequest) func() (any, error) {
				return func() (any, error) { return r.SearchCharacters(r.ctx, request) }
			}
			audit := func(request *api.ListAuditRequest) func() (any, error) {
				return func() (any, error) { return r.ListAudit(r.ctx, request) }
			}
			for _, read := range []struct {
				name string
				run  func() (any, error)
			}{
				{"directory/known", directory("player5000")},
				{"directory/unknown", directory("player500x")},
				{"accounts/page", accounts(&api.PageRequest{Cursor: "5000"})},
				{"accounts/prefix", accounts(&api.PageRequest{Prefix: "PLAYER5"})},
				{"characters/page", characters(&api.SearchCharactersRequest{Page: &api.PageRequest{Cursor: "0:Hero5"}})},
				{"characters/prefix", characters(&api.SearchCharactersRequest{Page: &api.PageRequest{Prefix: "hero5"}})},
				{"characters/deleted", characters(&api.SearchCharactersRequest{Deleted: true})},
				{"characters/account", characters(&api.SearchCharactersRequest{Account: "player5000"})},
				{"audit/page", audit(&api.ListAuditRequest{Page: &api.PageRequest{Cursor: "5000"}})},
				{"audit/actor", audit(&api.ListAuditRequest{Actor: "gm7"})},
				{"audit/prefix", audit(&api.ListAuditRequest{Page: &api.PageRequest{Prefix: "player5"}})},
			} {
				b.Run(read.name, func(b *testing.B) {
					for b.Loop() {
						_, err := read.run()
						require.NoError(b, err)
					}
				})
			}
		})
	}
}
