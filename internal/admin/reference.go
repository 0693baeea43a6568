package admin

import (
	"gorm.io/gorm"

	"github.com/nexus/nexus/api"
	"github.com/nexus/nexus/repo/accounts"
	"github.com/nexus/nexus/repo/reports"
)

func findAccount(db *gorm.DB, reference string) (accounts.Record, error) {
	if id, ok := api.ParseReference(reference); ok {
		return accounts.Get(db, id)
	}
	return accounts.Find(db, reference)
}

func findCharacter(db *gorm.DB, reference string, deleted bool) (reports.Character, error) {
	if id, ok := api.ParseReference(reference); ok {
		return reports.GetCharacter(db, id)
	}
	return reports.FindCharacter(db, reference, deleted)
}
