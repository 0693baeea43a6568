package realm

import (
	"time"

	"github.com/google/uuid"

	"github.com/nexus/nexus/models"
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

// An Item is held by one key, even when it is inside containers.
type Item struct {
	ID         int64 `gorm:"primaryKey;autoIncrement:false"`
	HolderID   int64
	ParentID   int64 // its container, or 0
	Count      int64
	Durability int32
	Slot       string `gorm:"default:null"`
	Definition string
	Properties []byte
	Placement  models.Array[float32] `gorm:"type:real[]"` // x, y, z, yaw, pitch, roll, scale
}

func (Item) TableName() string { return "realm.items" }

// A ParcelStatus is the name of an api.ParcelStatus.
type ParcelStatus string

// The statuses of a parcel.
const (
	ParcelSent    ParcelStatus = "SENT"
	ParcelOffered ParcelStatus = "OFFERED"
	ParcelSettled ParcelStatus = "SETTLED"
	ParcelKept    ParcelStatus = "KEPT"
)

// A Parcel holds the items and balances of its key between two owners.
type Parcel struct {
	ID            int64 `gorm:"primaryKey;autoIncrement:false"`
	Status        ParcelStatus
	SenderID      int64
	RecipientID   int64
	Label         string
	Message       string
	PriceCurrency string
	PriceAmount   int64
	SentAt        time.Time
	ExpiresAt     *time.Time // nil once settled, unless it is from the game
	ArrivesAt     *time.Time // nil once its recipient has been told
	Read          bool

	// An auction has a least bid, in PriceCurrency. Its key's balance of that is the highest bid.
	LeastBid int64
	BidStep  int64
	Bid      int64
	BidderID int64
	FeeRate  int32 // in hundredths of a percent

	// The main item of a listing, or of the sale that the parcel comes of.
	Definition string
	Count      int64

	SaleOutcome  string // the name of an api.SaleOutcome, or empty
	SaleParcelID int64
	SaleCurrency string
	SaleAmount   int64
	SaleFee      int64
}

func (Parcel) TableName() string { return "realm.parcels" }

// A Grant says that a purchase from a shared accounts database has been delivered, or never will be.
type Grant struct {
	Operation uuid.UUID `gorm:"primaryKey;type:uuid"`
	Refusal   []byte
}

func (Grant) TableName() string { return "realm.grants" }
