package realm

import "github.com/google/uuid"

// A Grant says that a purchase from a shared accounts database has been delivered, or never will be.
type Grant struct {
	Operation uuid.UUID `gorm:"primaryKey;type:uuid"`
	Refusal   []byte
}

func (Grant) TableName() string { return "realm.grants" }
