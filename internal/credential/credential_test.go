package credential

import (
	"context"
	"encoding/hex"
	"math/big"
	"strings"
	"testing"
	"testing/synctest"

	"github.com/stretchr/testify/require"

	"github.com/nexus/nexus/api"
	"github.com/nexus/nexus/models/account"
)

func TestSRPMatchesTheVectorOfRFC5054(t *testing.T) {
	salt, _ := hex.DecodeString("BEB25379D1A8581EB5A727673A2441EE")
	verifier, _ := hex.DecodeString("7E273DE8696FFC4F4E337D05B4B375BEB0DDE1569E8FA00A9886D8129BADA1F1" +
		"822223CA1A605B530E379BA4729FDC59F105B4787E5186F5C671085A1447B52A" +
		"48CF1970B4FB6F8400BBF4CEBFBB168152E08AB5EA53D15C1AFF87B2B9DA6E04" +
		"E058AD51CC72BFC9033B564E26480D78E955A5E29E7AB245DB2BE315E2099AFB")
	right, err := NewHasher().Matches(t.Context(), account.Credential{Scheme: SRP1024, Salt: salt, Verifier: verifier}, "alice", "password123")
	require.NoError(t, err)
	require.True(t, right)
}

func TestTheSRPGroupsAreSafePrimes(t *testing.T) {
	for bits, prime := range map[int]string{1024: prime1024, 2048: prime2048} {
		n, _ := new(big.Int).SetString(prime, 16)
		require.Equal(t, bits, n.BitLen())
		require.True(t, n.ProbablyPrime(1))
		require.True(t, new(big.Int).Rsh(n, 1).ProbablyPrime(1))
	}
}

func TestEachSchemeKnowsItsPasswordHoweverAccentsAreSpelled(t *testing.T) {
	for _, scheme := range Schemes() {
		h := NewHasher()
		c, err := h.New(t.Context(), scheme, "Alice", "caf\u00e9 au lait")
		require.NoError(t, err)
		for password, want := range map[string]bool{"caf\u00e9 au lait": true, "cafe\u0301 au lait": true, "cafe au lait": false, "": false} {
			right, err := h.Matches(t.Context(), c, "ALICE", password)
			require.NoError(t, err)
			require.Equal(t, want, right, "%s %q", scheme, password)
		}
		decoy, err := Decoy(make([]byte, 32), ShapeOf(scheme))
		require.NoError(t, err)
		require.Len(t, decoy.Salt, len(c.Salt))
		require.Len(t, decoy.Verifier, len(c.Verifier))
	}
}

func TestUnfitPasswordsAreRefused(t *testing.T) {
	for _, password := range []string{"", "seven77", strings.Repeat("x", MaxPasswordSize+1), "not \xff UTF-8"} {
		_, err := NewHasher().New(t.Context(), Argon2id, "alice", password)
		require.Equal(t, "password", api.RefusalOf(err).GetField())
	}
}

func TestAFloodOfPasswordsWaitsUpToALimitAndIsThenRefused(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		h := NewHasher()
		for h.running.TryAcquire(1) {
			require.True(t, h.admitted.TryAcquire(1))
		}
		ctx, cancel := context.WithCancel(t.Context())
		ended := make(chan error, maxWaiting+1)
		for range maxWaiting + 1 {
			go func() {
				_, err := h.New(ctx, Argon2id, "alice", "long enough")
				ended <- err
			}()
		}
		synctest.Wait()
		require.Len(t, ended, 1)
		require.Equal(t, api.Code_BUSY, api.RefusalOf(<-ended).GetCode())
		cancel()
		for range maxWaiting {
			require.ErrorIs(t, <-ended, context.Canceled)
		}
	})
}
