package realm

import "github.com/google/uuid"

// An Order says that a shop's order has been applied.
type Order struct {
	ID          uuid.UUID `gorm:"primaryKey;type:uuid"` // a digest of the shop's id
	Fingerprint int64     // a digest of what was ordered
}

func (Order) TableName() string { return "realm.orders" }
