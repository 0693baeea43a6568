package realm

import (
	"time"

	"github.com/google/uuid"
)

// A Point is a character's state at one moment.
type Point struct {
	ID          int64
	CharacterID int64
	At          time.Time
	Epoch       int64 // of the claim that had last ended, or 0 if a host held the character
	// LedgerMark is the character's last ledger entry then. Its entries are written under
	// its lock, so those with higher ids are exactly the ones that came after.
	LedgerMark int64
	Level      uint32
	Operation  uuid.UUID `gorm:"type:uuid"` // zero for a session's first point; an operator's change that follows is filed under it
	Items      int32
	Cause      string
	Name       string
	// Data is an api.Data in protobuf's wire form, which the protocol keeps readable for good.
	Data []byte
}

func (Point) TableName() string { return "realm.points" }

// A ComponentPut is when a transfer last put or removed a character's component. A restore takes back none of
// what such a transfer paid, so it must not take back the record of it either.
type ComponentPut struct {
	KeyID int64  `gorm:"primaryKey;autoIncrement:false"`
	Name  string `gorm:"primaryKey"`
	At    time.Time
}

func (ComponentPut) TableName() string { return "realm.component_puts" }

// An Import records that a character's file has been imported.
type Import struct {
	ID          uuid.UUID `gorm:"type:uuid"`
	CharacterID int64
	At          time.Time
}

func (Import) TableName() string { return "realm.imports" }
