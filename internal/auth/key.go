package auth

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"regexp"
	"slices"
	"strings"

	"github.com/nexus/nexus/api"
	opsmodel "github.com/nexus/nexus/models/ops"
	"github.com/nexus/nexus/repo"
	"github.com/nexus/nexus/repo/ops"
)

// secretPrefix lets secret scanners know a key when they see one.
const secretPrefix = "nexus_"

var (
	keyName   = regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9._-]{0,63}$`)
	anySecret = regexp.MustCompile(secretPrefix + `[A-Z2-7]{26,}`)
)

// Redact hides any key's secret in a text.
func Redact(text string) string { return anySecret.ReplaceAllString(text, secretPrefix+"…") }

// A secret has 128 random bits, so a fast hash is enough.
type hash = [sha256.Size]byte

func hashOf(secret string) hash { return sha256.Sum256([]byte(secret)) }

// Issue stores a new key, and returns its secret, which can never be read again.
func Issue(tx repo.Tx, name string, scopes []Scope) (key opsmodel.APIKey, secret string, err error) {
	if !keyName.MatchString(Redact(name)) {
		return key, "", api.Refuse(api.Code_INVALID, "name", "must be 1 to 64 letters, digits, dots, dashes or underscores")
	}
	unknown := func(scope Scope) bool { return !slices.Contains(Scopes(), scope) }
	if len(scopes) == 0 || slices.ContainsFunc(scopes, unknown) {
		return key, "", api.Refuse(api.Code_INVALID, "scopes", "must be one or more of %v", Scopes())
	}
	secret = secretPrefix + rand.Text()
	sum := hashOf(secret)
	key = opsmodel.APIKey{Name: name, Hash: sum[:]}
	for _, scope := range Scopes() {
		if slices.Contains(scopes, scope) {
			key.Scopes = append(key.Scopes, string(scope))
		}
	}
	err = ops.CreateKey(tx, &key)
	return key, secret, err
}

// NewMasterKey makes a key with every scope, for development, benchmarks and tests.
// Its name is the purpose and a random suffix.
func NewMasterKey(ctx context.Context, db *repo.DB, purpose string) (secret string, err error) {
	err = db.Transact(ctx, func(tx repo.Tx) error {
		_, secret, err = Issue(tx, purpose+"-"+strings.ToLower(rand.Text()[:8]), Scopes())
		return err
	})
	return secret, err
}
