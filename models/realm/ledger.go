package realm

import (
	"time"

	"github.com/google/uuid"
)

// A LedgerKind says what moved.
type LedgerKind string

// The kinds of ledger entry.
const (
	LedgerItem        LedgerKind = "item"  // ItemID changed its place
	LedgerSplit       LedgerKind = "split" // part of ItemID became IntoID
	LedgerMerge       LedgerKind = "merge" // all or part of ItemID joined IntoID
	LedgerCurrency    LedgerKind = "currency"
	LedgerEntitlement LedgerKind = "entitlement"
)

// A LedgerEntry records one move. A source of 0 is a mint, and a target of 0 a burn.
type LedgerEntry struct {
	ID        int64
	At        time.Time
	Operation uuid.UUID `gorm:"type:uuid"`
	SourceID  int64
	TargetID  int64
	ItemID    int64 `gorm:"default:null"`
	IntoID    int64 `gorm:"default:null"`
	Amount    int64
	Kind      LedgerKind
	Asset     string // the item's definition, the currency or the entitlement
	Reason    string // free text, which erasure may blank
	ByRestore bool   // a restore made this mint or burn
}

func (LedgerEntry) TableName() string { return "realm.ledger" }
