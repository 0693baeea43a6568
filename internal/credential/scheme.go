// Package credential turns passwords into verifiers, and checks them, in bounded memory.
package credential

import (
	"cmp"
	"crypto/hkdf"
	"crypto/sha256"
	"maps"
	"slices"

	"golang.org/x/crypto/argon2"

	"github.com/nexus/nexus/api"
	"github.com/nexus/nexus/models/account"
)

// The schemes that nexus can compute. A tag fixes its parameters: stronger ones would be a new scheme.
const (
	Argon2id = "argon2id"
	SRP1024  = "srp6a-1024"
	SRP2048  = "srp6a-2048"
)

const (
	saltSize    = 16
	maxPartSize = 1024 // of a salt or a verifier
)

type scheme struct {
	verifierSize int
	derive       func(login, password string, salt []byte) []byte
}

var schemes = map[string]scheme{
	Argon2id: {32, func(_, password string, salt []byte) []byte {
		const passes, kibibytes, lanes = 2, 19 << 10, 1
		return argon2.IDKey([]byte(password), salt, passes, kibibytes, lanes, 32)
	}},
	SRP1024: srp(prime1024),
	SRP2048: srp(prime2048),
}

// Schemes lists the schemes that nexus can compute.
func Schemes() []string { return slices.Sorted(maps.Keys(schemes)) }

// Computable reports whether nexus can check a password against a credential.
func Computable(c account.Credential) bool { return schemes[c.Scheme].derive != nil }

// Import accepts a credential that was made elsewhere, to be stored as given.
func Import(c *api.Credential) (account.Credential, error) {
	shape := &api.DecoyShape{Scheme: c.Scheme, SaltSize: int32(len(c.Salt)), VerifierSize: int32(len(c.Verifier))}
	refusal := checkShape(shape)
	if known, ok := schemes[c.Scheme]; ok && len(c.Verifier) != known.verifierSize {
		refusal = api.Refuse(api.Code_INVALID, "verifier", "must be %d bytes in the scheme %s", known.verifierSize, c.Scheme)
	}
	return account.Credential{Scheme: c.Scheme, Salt: c.Salt, Verifier: c.Verifier}, refusal.In("credential").Err()
}

func checkShape(shape *api.DecoyShape) *api.Refusal {
	size := func(field string, size, least int32) *api.Refusal {
		if size < least || size > maxPartSize {
			return api.Refuse(api.Code_INVALID, field, "must be %d to %d bytes", least, maxPartSize)
		}
		return nil
	}
	return cmp.Or(api.CheckLabel("scheme", shape.Scheme), size("salt", shape.SaltSize, 0), size("verifier", shape.VerifierSize, 1))
}

// ShapeOf describes the credentials that nexus makes in one of its schemes.
func ShapeOf(name string) *api.DecoyShape {
	return &api.DecoyShape{Scheme: name, SaltSize: saltSize, VerifierSize: int32(schemes[name].verifierSize)}
}

// Decoy derives a credential that looks real, never changes for its seed, and matches no known password.
func Decoy(seed []byte, shape *api.DecoyShape) (account.Credential, error) {
	if refusal := checkShape(shape); refusal != nil {
		return account.Credential{}, refusal.In("decoy")
	}
	noise, err := hkdf.Expand(sha256.New, seed, shape.Scheme, int(shape.SaltSize+shape.VerifierSize))
	if err != nil {
		return account.Credential{}, err
	}
	return account.Credential{Scheme: shape.Scheme, Salt: noise[:shape.SaltSize], Verifier: noise[shape.SaltSize:]}, nil
}
