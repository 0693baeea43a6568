package account

import "github.com/google/uuid"

// A Purchase is paid for, and is to be delivered by a realm in another database.
type Purchase struct {
	Operation uuid.UUID `gorm:"primaryKey;type:uuid"`
	AccountID int64
	RealmID   int64 // the identity of the realm's database
	ParcelID  int64
	// DeliveredIn is when the realm had last been recovered as it took delivery, or 0.
	// A later recovery therefore makes every purchase due again.
	DeliveredIn int64
	Request     []byte
	Refusal     []byte // why the realm could not deliver it, once it has been refunded
}

func (Purchase) TableName() string { return "account.purchases" }

// A Lineage is the one copy of a realm that may use this accounts database. Each recovery makes another copy.
type Lineage struct {
	RealmID     int64 `gorm:"primaryKey;autoIncrement:false"`
	RecoveredAt int64
	DatabaseOID int64 `gorm:"column:database_oid"` // tells a realm from one that used it as a template
	Heartbeat   int64 // counts up while the realm is served, so a copy of its disk falls behind
}

func (Lineage) TableName() string { return "account.lineages" }
