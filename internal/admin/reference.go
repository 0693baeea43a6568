package admin

import (
	"strconv"
	"strings"

	"gorm.io/gorm"

	"github.com/nexus/nexus/repo/accounts"
	"github.com/nexus/nexus/repo/roster"
)

// idIn reads a reference of the form id:N. No login or name has a colon.
func idIn(reference string) (int64, bool) {
	digits, marked := strings.CutPrefix(reference, "id:")
	id, err := strconv.ParseInt(digits, 10, 64)
	return id, marked && err == nil
}

func findAccount(db *gorm.DB, reference string) (accounts.Record, error) {
	if id, ok := idIn(reference); ok {
		return accounts.Get(db, id)
	}
	return accounts.Find(db, reference)
}

func findCharacter(db *gorm.DB, reference string, deleted bool) (roster.Character, error) {
	if id, ok := idIn(reference); ok {
		return roster.Get(db, id)
	}
	return roster.Find(db, reference, deleted)
}
