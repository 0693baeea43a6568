package accounts_test

import (
	"strings"
	"testing"
	"unicode"

	"github.com/stretchr/testify/require"

	"github.com/nexus/nexus/models/account"
	"github.com/nexus/nexus/repo/accounts"
)

func FuzzAcceptedLoginIsVisibleKeepsItsKindAndStaysAsItIs(f *testing.F) {
	for _, login := range []string{"ada", "Ada@Example.com", "zoe\u0308@é.fr", "ａｄａ＠ｂ", "id：1", `"a"@[1.1.1.1]`, "a\u200db", "محمد", "क्\u200dष"} {
		f.Add(login)
	}
	f.Fuzz(func(t *testing.T, login string) {
		for _, a := range []account.Account{{Username: login}, {Email: login}} {
			if accounts.CleanLogins(&a) != nil {
				continue
			}
			require.Equal(t, a.Email != "", accounts.IsEmail(a.Login()))
			require.False(t, strings.HasPrefix(a.Login(), "id:"), "commands would take it for an id")
			require.False(t, strings.ContainsFunc(a.Login(), func(r rune) bool { return !unicode.IsPrint(r) && !unicode.Is(unicode.Join_Control, r) }), "%+q", a.Login())
			again := a
			require.NoError(t, accounts.CleanLogins(&again))
			require.Equal(t, a, again)
		}
	})
}
