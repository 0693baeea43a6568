package auth

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"log/slog"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/nexus/nexus/api"
	adminapi "github.com/nexus/nexus/api/admin"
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

// A Scope is a part of the API that a key may use.
type Scope string

// The scopes. Game may call all that Read may, and Admin may run all that Moderate may. No other includes another.
const (
	Read     Scope = "read"     // websites and analytics, which change nothing
	Game     Scope = "game"     // game servers
	SignOn   Scope = "signon"   // gateways, which create accounts and read credentials
	Moderate Scope = "moderate" // the commands of a GameMaster
	Admin    Scope = "admin"    // the commands of an Administrator
)

// Scopes lists the scopes that a key may have.
func Scopes() []Scope { return []Scope{Read, Game, SignOn, Moderate, Admin} }

// allows lists the scopes that may call each service, or one of its procedures. What is not here is denied.
var allows = map[string][]Scope{
	api.StateServiceName:                    {Game},
	api.StateServiceLoadProcedure:           {Game, Read},
	api.StateServiceListCharactersProcedure: {Game, Read},
	api.StateServiceListPlotsProcedure:      {Game, Read},
	api.StateServiceListParcelsProcedure:    {Game, Read},

	api.HostServiceName:    {Game},
	api.SceneServiceName:   {Game},
	api.ContentServiceName: {Game, Read},
	api.QueryServiceName:   {Game, Read},
	api.AccountServiceName: {SignOn},

	api.QueryServiceListLiveHostsProcedure: {Game, Read, SignOn},

	// Each command checks the role that the scopes stand for, and audits a denial.
	adminapi.AdminServiceName: Scopes(),

	"grpc.reflection.v1.ServerReflection":      Scopes(),
	"grpc.reflection.v1alpha.ServerReflection": Scopes(),
}

// scopesFor returns the scopes that may call a procedure, such as /nexus.v1.HostService/Pulse.
func scopesFor(procedure string) []Scope {
	if scopes, listed := allows[procedure]; listed {
		return scopes
	}
	return allows[strings.TrimPrefix(path.Dir(procedure), "/")]
}

// DevKey returns a master key that is kept in a file in dir, so that it stays the same across restarts.
// It makes a new one if that is missing or revoked.
func DevKey(ctx context.Context, db *repo.DB, dir string) (string, error) {
	file := filepath.Join(dir, "api-key")
	guard, err := New(ctx, db, slog.New(slog.DiscardHandler))
	if err != nil {
		return "", err
	}
	kept, _ := os.ReadFile(file) // an unreadable key is replaced
	secret := strings.TrimSpace(string(kept))
	if key, err := guard.find(ctx, secret); key != nil || err != nil {
		return secret, err
	}
	if secret, err = NewMasterKey(ctx, db, "dev"); err != nil {
		return "", err
	}
	return secret, os.WriteFile(file, []byte(secret+"\n"), 0o600)
}
