package api

import (
	"crypto/sha256"
	"encoding/binary"
	"strconv"
	"strings"
)

// All keys and items share one range of numbers, so an id alone says what it names.
const (
	// FirstRealmID is where id blocks start. Accounts lie below it.
	FirstRealmID = 10_000_000_000
	// FirstVaultKey is where id blocks end. An account's vault has this key plus the account's.
	FirstVaultKey = FirstWorldKey - FirstRealmID
	// FirstWorldKey is where vaults end and world keys start.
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

// VaultKey returns the key of an account's vault, which is the same in every realm. What is no account gives 0.
func VaultKey(account int64) int64 {
	if !IsAccount(account) {
		return 0
	}
	return FirstVaultKey + account
}

// VaultOwner returns the account whose vault a key is, or 0 for any other key.
func VaultOwner(key int64) int64 {
	if key < FirstVaultKey || key >= FirstWorldKey {
		return 0
	}
	return key - FirstVaultKey
}

// No login or name has a colon.
const referencePrefix = "id:"

// Reference names an account, character or guild by its key, where a command takes a login or a name.
func Reference(key int64) string { return referencePrefix + strconv.FormatInt(key, 10) }

// ParseReference returns the key that a Reference names, or false for any other text.
func ParseReference(text string) (key int64, ok bool) {
	digits, marked := strings.CutPrefix(text, referencePrefix)
	key, err := strconv.ParseInt(digits, 10, 64)
	return key, marked && err == nil
}
