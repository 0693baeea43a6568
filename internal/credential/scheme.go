// Package credential turns passwords into verifiers, and checks them, in bounded memory.
package credential

import (
	"cmp"
	"crypto/hkdf"
	"crypto/sha1"
	"crypto/sha256"
	"maps"
	"math/big"
	"slices"
	"strings"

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

// The groups of RFC 5054, appendix A. The generator of both is 2.
const (
	prime1024 = "EEAF0AB9ADB38DD69C33F80AFA8FC5E86072618775FF3C0B9EA2314C9C256576" +
		"D674DF7496EA81D3383B4813D692C6E0E0D5D8E250B98BE48E495C1D6089DAD1" +
		"5DC7D7B46154D6B6CE8EF4AD69B15D4982559B297BCF1885C529F566660E57EC" +
		"68EDBC3C05726CC02FD4CBF4976EAA9AFD5138FE8376435B9FC61D2FC0EB06E3"
	prime2048 = "AC6BDB41324A9A9BF166DE5E1389582FAF72B6651987EE07FC3192943DB56050" +
		"A37329CBB4A099ED8193E0757767A13DD52312AB4B03310DCD7F48A9DA04FD50" +
		"E8083969EDB767B0CF6095179A163AB3661A05FBD5FAAAE82918A9962F0B93B8" +
		"55F97993EC975EEAA80D740ADBF4FF747359D041D5C33EA71D281E446B14773B" +
		"CA97B43A23FB801676BD207A436C6481F1D2B9078717461A5B9D32E688F87748" +
		"544523B524B0D57D5EA77A2775D2ECFA032CFBDBF52FB3786160279004E57AE6" +
		"AF874E7303CE53299CCC041C7BC308D82A5698F3A8D0C38271AE35F8E9DBFBB6" +
		"94B5C803D89F7AE435DE236D525F54759B65E372FCD68EF20FA7111F9E4AFF73"
)

// srp makes verifiers as in RFC 5054, section 2.4. The identity is the login in lower case,
// so that a player may type it in any.
func srp(prime string) scheme {
	n, _ := new(big.Int).SetString(prime, 16)
	size := n.BitLen() / 8
	return scheme{size, func(login, password string, salt []byte) []byte {
		inner := sha1.Sum([]byte(strings.ToLower(login) + ":" + password))
		x := sha1.Sum(slices.Concat(salt, inner[:]))
		return new(big.Int).Exp(big.NewInt(2), new(big.Int).SetBytes(x[:]), n).FillBytes(make([]byte, size))
	}}
}
