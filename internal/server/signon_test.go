package server_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/nexus/nexus/api"
	adminapi "github.com/nexus/nexus/api/admin"
)

func TestAGatewaysPasswordChangesAreAudited(t *testing.T) {
	r := newRig(t)
	gateway, operator := api.NewAccountServiceClient(r.conn), adminapi.NewAdminServiceClient(r.conn)
	alice := must(gateway.CreateAccount(t.Context(), &api.CreateAccountRequest{Username: "Alice"}))(t)
	reset := &api.SetCredentialRequest{Login: "alice", Password: "correct horse"}
	must(gateway.SetCredential(t.Context(), reset))(t)
	must(gateway.ChangePassword(t.Context(), &api.ChangePasswordRequest{Login: "alice", Password: reset.Password, NewPassword: "another horse"}))(t)
	r.exec(`UPDATE account.accounts SET role = 'GameMaster' WHERE NOT bystander(id)`)
	refused(t, api.Code_FORBIDDEN, errOf(gateway.SetCredential(t.Context(), reset)))

	var got []string
	for _, entry := range must(operator.ListAudit(t.Context(), &adminapi.ListAuditRequest{Key: alice.Id}))(t).Entries {
		require.Regexp(t, "^key:test-", entry.Actor)
		require.NotContains(t, entry.String(), "horse")
		got = append(got, strings.Join([]string{entry.Channel, entry.Action, entry.Target, entry.Outcome}, " "))
	}
	require.Equal(t, []string{
		"api account.set-credential Alice denied", "api account.change-password Alice done", "api account.set-credential Alice done",
	}, got)
}

func TestASuspendedAccountCannotClaimAndIsToldWhy(t *testing.T) {
	r := newRig(t)
	hero := r.character(nil)
	r.exec(`INSERT INTO account.suspensions (account_id, starts_at, reason, imposed_by) SELECT id, now(), 'botting', 'gm' FROM account.accounts WHERE NOT bystander(id)`)
	_, err := r.Claim(t.Context(), &api.ClaimRequest{Host: r.host, Key: hero})
	refused(t, api.Code_ACCOUNT_SUSPENDED, err)
	require.Contains(t, api.RefusalOf(err).Message, "botting")
}
