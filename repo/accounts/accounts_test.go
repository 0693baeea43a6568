package accounts_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/nexus/nexus/api"
	"github.com/nexus/nexus/internal/testkit/repotest"
	"github.com/nexus/nexus/models/account"
	"github.com/nexus/nexus/repo"
	"github.com/nexus/nexus/repo/accounts"
	"github.com/nexus/nexus/repo/page"
)

func create(t *testing.T, db *repo.DB, username, email string) error {
	return db.Transact(t.Context(), func(tx repo.Tx) error {
		return accounts.Create(tx, &account.Account{Username: username, Email: email})
	})
}

func TestOfRacingRegistrationsOneWins(t *testing.T) {
	t.Parallel()
	db := repotest.New(t)
	spellings := []string{"alice", "Alice", "ALICE", "ａlice", "aLiCe", "alicE"}
	results := make(chan error)
	for _, name := range spellings {
		go func() { results <- create(t, db, name, "") }()
	}
	taken := 0
	for range spellings {
		if err := <-results; err != nil {
			require.Equal(t, api.Code_NAME_TAKEN, api.RefusalOf(err).GetCode(), "%v", err)
			taken++
		}
	}
	require.Equal(t, len(spellings)-1, taken)
	var wallets int64
	require.NoError(t, db.Gorm(t.Context()).Model(&account.Wallet{}).Count(&wallets).Error)
	require.EqualValues(t, 1, wallets)
}

func TestUnfitLoginsAreRefusedByField(t *testing.T) {
	t.Parallel()
	db := repotest.New(t)
	require.NoError(t, create(t, db, "", "alice@example.com"))
	require.NoError(t, create(t, db, "Åsa_山田", ""))
	for _, username := range []string{"", "a b", "a\u200bb", "a\x00", "a\x1b[0m", "a\xff", "a@b", "a＠b", "id:1", "\u0430lice", strings.Repeat("a", 65)} {
		require.Equal(t, "username", api.RefusalOf(create(t, db, username, "")).GetField(), "%q", username)
	}
	for _, email := range []string{"ALICE@example.com", "alice", "<a@b.c>", "a@b\n", strings.Repeat("a", 300) + "@b.c"} {
		require.Equal(t, "email", api.RefusalOf(create(t, db, "", email)).GetField(), "%q", email)
	}
}

func TestPagesOfASearchHoldEachMatchOnce(t *testing.T) {
	t.Parallel()
	db := repotest.New(t)
	for _, logins := range [][2]string{
		{"Anna", "anna@example.com"}, {"anton", "aaa@example.com"}, {"zoe", "andy@example.com"}, {"", "ANZ@example.com"},
		{"ángel", ""}, {"an_x", ""}, {"bob", ""}, {"ana", "anz2@example.com"},
	} {
		require.NoError(t, create(t, db, logins[0], logins[1]))
	}
	for prefix, want := range map[string][]string{
		"AN":  {"an_x", "ana", "zoe", "Anna", "anton", "ANZ@example.com"},
		"an_": {"an_x"},
		"%":   nil,
		"":    {"ana", "bob", "an_x", "ángel", "ANZ@example.com", "zoe", "anton", "Anna"},
	} {
		for limit := 1; limit <= 9; limit++ {
			var got []string
			for request := (page.Request{Prefix: prefix, Limit: limit}); ; {
				found, err := accounts.List(t.Context(), db, request)
				require.NoError(t, err)
				require.LessOrEqual(t, len(found.Rows), limit)
				got = append(got, page.Map(found, accounts.Record.Login)...)
				if request.Cursor = found.Next; found.Next == "" {
					break
				}
			}
			require.Equal(t, want, got, "prefix %q, limit %d", prefix, limit)
		}
	}
}
