package credential

import (
	"context"
	"crypto/rand"
	"crypto/subtle"
	"fmt"
	"runtime"
	"unicode/utf8"

	"golang.org/x/sync/semaphore"
	"golang.org/x/text/unicode/norm"

	"github.com/nexus/nexus/api"
	"github.com/nexus/nexus/models/account"
)

const (
	minPasswordLength = 8 // characters, of a new password
	// MaxPasswordSize is in bytes.
	MaxPasswordSize = 1024

	maxRunning = 4
	maxWaiting = 256
)

// A Hasher runs a few hashes at once, on at most half the processors, so that sign-ons leave
// memory and time for saves. A process needs one.
type Hasher struct {
	running, admitted *semaphore.Weighted
}

// NewHasher returns a hasher sized for this machine.
func NewHasher() *Hasher {
	running := int64(min(max(runtime.GOMAXPROCS(0)/2, 1), maxRunning))
	return &Hasher{semaphore.NewWeighted(running), semaphore.NewWeighted(running + maxWaiting)}
}

// New makes a credential for a new password.
func (h *Hasher) New(ctx context.Context, scheme, login, password string) (c account.Credential, err error) {
	if utf8.RuneCountInString(password) < minPasswordLength {
		return c, api.Refuse(api.Code_INVALID, "password", "must be at least %d characters", minPasswordLength)
	}
	c = account.Credential{Scheme: scheme, Salt: make([]byte, saltSize)}
	_, _ = rand.Read(c.Salt) // never fails
	c.Verifier, err = h.derive(ctx, c, login, password)
	return c, err
}

// Matches reports whether a password is the one that a computable credential was made for.
func (h *Hasher) Matches(ctx context.Context, c account.Credential, login, password string) (bool, error) {
	verifier, err := h.derive(ctx, c, login, password)
	return err == nil && subtle.ConstantTimeCompare(verifier, c.Verifier) == 1, err
}

func (h *Hasher) derive(ctx context.Context, c account.Credential, login, password string) ([]byte, error) {
	if refusal := api.CheckText("password", password, MaxPasswordSize); refusal != nil {
		return nil, refusal
	}
	if !Computable(c) {
		return nil, fmt.Errorf("cannot compute the scheme %q", c.Scheme)
	}
	if !h.admitted.TryAcquire(1) {
		return nil, api.Refuse(api.Code_BUSY, "", "too many passwords are waiting to be checked: try again shortly")
	}
	defer h.admitted.Release(1)
	if err := h.running.Acquire(ctx, 1); err != nil {
		return nil, err
	}
	defer h.running.Release(1)
	// Keyboards differ in how they spell an accented letter.
	return schemes[c.Scheme].derive(login, norm.NFC.String(password), c.Salt), nil
}
