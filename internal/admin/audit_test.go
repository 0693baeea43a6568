package admin_test

import (
	"crypto/rand"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/nexus/nexus/api"
	adminapi "github.com/nexus/nexus/api/admin"
	"github.com/nexus/nexus/models/account"
)

var alice = &adminapi.AccountRequest{Account: "ALICE"}

func TestAChangeThatCannotBeAuditedDoesNotHappen(t *testing.T) {
	r := newRealm(t)
	r.sql(`ALTER TABLE ops.audit ADD CHECK (false)`)
	_, err := r.LockAccount(r.ctx, alice)
	require.Error(t, err)
	require.False(t, must(r.GetAccount(r.ctx, alice))(t).Locked)
	_, err = r.RelocateCharacter(r.ctx, toTown(0, false))
	require.Error(t, err)
	require.Empty(t, r.show().Position.Zone)
}

func TestDoneDeniedAndRefusedAttemptsAreAllRecorded(t *testing.T) {
	r := newRealm(t)
	must(r.LockAccount(r.as(account.GameMaster), alice))(t)
	require.Equal(t, api.Code_FORBIDDEN, codeOf(r.UnlockAccount(r.as(account.Regular), alice)))
	require.Equal(t, api.Code_FORBIDDEN, codeOf(r.UnlockAccount(t.Context(), alice)))
	require.Equal(t, api.Code_NOT_FOUND, codeOf(r.UnlockAccount(r.ctx, &adminapi.AccountRequest{Account: "bob"})))

	var lines []string
	for _, e := range r.audit() {
		lines = append(lines, strings.Join([]string{e.Actor, e.Channel, e.Action, e.Target, e.Outcome}, " "))
	}
	require.Equal(t, []string{
		"tester console account.unlock bob refused",
		"  account.unlock ALICE denied",
		"tester console account.unlock ALICE denied",
		"tester console account.lock alice done",
	}, lines)
	require.Len(t, must(r.ListAudit(r.ctx, &adminapi.ListAuditRequest{Key: r.alice}))(t).Entries, 1)
}

func TestNoInputEscapesTheAudit(t *testing.T) {
	r := newRealm(t)
	var noise strings.Builder
	for range 1000 {
		noise.WriteString(rand.Text())
	}
	targets := []string{"", "a\x00b", "a\xffb", noise.String()}
	for _, target := range targets {
		require.NotZero(t, codeOf(r.LockAccount(r.ctx, &adminapi.AccountRequest{Account: target})))
		require.NotZero(t, codeOf(r.SetCharacterName(r.ctx, &adminapi.SetCharacterNameRequest{Character: "hero", Name: target})))
		require.NotZero(t, codeOf(r.KickCharacter(r.ctx, &adminapi.KickCharacterRequest{Character: target})))
		require.NotZero(t, codeOf(r.RevokeKey(r.ctx, &adminapi.RevokeKeyRequest{Name: target})))
	}
	require.Len(t, r.audit(), 4*len(targets))
}

func TestAGameMasterCannotBarStaff(t *testing.T) {
	r := newRealm(t)
	must(r.SetRole(r.ctx, &adminapi.SetRoleRequest{Account: "alice", Role: "administrator"}))(t)
	require.Equal(t, api.Code_FORBIDDEN, codeOf(r.LockAccount(r.as(account.GameMaster), alice)))
	require.Equal(t, "denied", r.audit()[0].Outcome)
}
