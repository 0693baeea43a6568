package realm

import "time"

// A ParcelStatus is the name of an api.ParcelStatus.
type ParcelStatus string

// The statuses of a parcel.
const (
	ParcelSent    ParcelStatus = "SENT"
	ParcelOffered ParcelStatus = "OFFERED"
	ParcelSettled ParcelStatus = "SETTLED"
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
	ExpiresAt     *time.Time // nil once settled
}

func (Parcel) TableName() string { return "realm.parcels" }
