package realm

import (
	"slices"
	"time"

	"github.com/google/uuid"

	"github.com/nexus/nexus/models"
)

// A Kind says what a key stands for.
type Kind string

// The kinds of key. An account's row is in its own schema.
const (
	KindCharacter Kind = "character"
	KindDeleted   Kind = "deleted character"
	KindGuild     Kind = "guild"
	KindPlot      Kind = "plot"
	KindParcel    Kind = "parcel"
	KindWorld     Kind = "world"
	KindVault     Kind = "vault"
	KindAccount   Kind = "account"
)

// What each kind of key can do. TestEveryKindOfKeyCanBeLoaded holds the repository to Kinds.
var (
	// Claimable keys can be claimed by a host.
	Claimable = []Kind{KindCharacter, KindPlot, KindGuild, KindWorld, KindVault}
	// Parties can give and take in a transfer.
	Parties = append(slices.Clip(Claimable), KindAccount)
	// Kinds lists them all.
	Kinds = append(slices.Clip(Parties), KindParcel, KindDeleted)
)

// A Key is the row that every write to a key locks. Balances are kept here because most saves
// change one, and this row is written anyway.
type Key struct {
	ID              int64 `gorm:"primaryKey;autoIncrement:false"`
	AccountID       int64 // of a character
	HostID          int64 // of the claim, or 0
	Epoch           int64
	Version         int64
	TransferVersion int64
	OnlineAccount   int64 `gorm:"default:null"` // unique, so that an account has one character online
	ReservedFor     int64
	ReservedUntil   *time.Time
	OnlineAt        *time.Time // when a character last logged in or out. Nil if never, or if only its epoch tells
	ForEdit         bool       // the latest claim is or was no login
	ItemCount       int32
	DataBytes       int64 // what counts against api.MaxKeySize
	Kind            Kind
	Currencies      models.Array[string] `gorm:"type:text[]"`
	Amounts         models.Array[int64]  `gorm:"type:bigint[]"`
}

func (Key) TableName() string { return "realm.keys" }

// A World names a key that belongs to no character.
type World struct {
	ID   int64 `gorm:"primaryKey;autoIncrement:false"`
	Name string
}

func (World) TableName() string { return "realm.worlds" }

// A Receipt is an operation's first answer.
type Receipt struct {
	ID          uuid.UUID `gorm:"type:uuid"`
	Fingerprint int64
	Answer      []byte
}

func (Receipt) TableName() string { return "realm.receipts" }

// A Counter is a number that the realm keeps by name.
type Counter struct {
	Name  string `gorm:"primaryKey"`
	Value int64
}

// The counters.
const (
	NextID           = "next_id"
	ReceiptHorizon   = "receipt_horizon"   // in Unix milliseconds; older receipts may be gone
	LedgerHorizon    = "ledger_horizon"    // likewise, of the latest ledger entry that was pruned
	LastPrunedEntry  = "last_pruned_entry" // the id of that entry
	LastErasure      = "last_erasure"      // the number of the last erasure that is done for good here
	TrustedUntil     = "trusted_until"     // in Unix milliseconds; a later reading of the clock is not yet trusted. 0 until a node has served
	Home             = "home"              // which cluster and tables the data was last known to be in; 0 once it is known to have gone back in time
	RecoveredAt      = "recovered_at"      // in Unix milliseconds; at first, when the database was made
	Identity         = "identity"          // random, and kept by a restore
	AccountsIdentity = "accounts_identity" // of the database that the characters' accounts are in
	Heartbeat        = "heartbeat"         // see account.Lineage; absent until the realm shares its accounts
	HoldsRealm       = "holds_realm"       // 0 in a database that only holds other realms' accounts; absent until it is migrated
)

func (Counter) TableName() string { return "realm.counters" }

// A ClockReading is what the database's clock read after nodes had served for so long, minus that time.
type ClockReading struct {
	Served string `gorm:"primaryKey;type:interval"`
	Origin time.Time
}

func (ClockReading) TableName() string { return "realm.clock" }
