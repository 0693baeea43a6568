package api

import (
	"crypto/sha256"
	"encoding/binary"
)

// All keys and items share one range of numbers, so an id alone says what it names.
const (
	// FirstRealmID is where id blocks start. Accounts lie below it.
	FirstRealmID = 10_000_000_000
	// FirstWorldKey is where id blocks end and world keys start.
	FirstWorldKey = 1 << 62
)

// IsAccount reports whether a key is an account's.
func IsAccount(key int64) bool { return 0 < key && key < FirstRealmID }

// WorldKey returns the key of the world state with this name.
// Deriving it lets work be ordered by it before anything is read.
func WorldKey(name string) int64 {
	sum := sha256.Sum256([]byte(name))
	return FirstWorldKey | int64(binary.BigEndian.Uint64(sum[:])>>2)
}
