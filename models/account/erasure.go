package account

import "time"

// An Erasure is all that is left of an account that was erased. It tells each realm to erase its own part.
type Erasure struct {
	AccountID int64 `gorm:"primaryKey;autoIncrement:false"`
	At        time.Time
	Number    int64 `gorm:"autoIncrement"` // in the order in which they were made
}

func (Erasure) TableName() string { return "account.erasures" }
