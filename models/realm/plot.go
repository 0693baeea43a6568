package realm

// A Plot has decor, which is the items of its key.
type Plot struct {
	ID      int64 `gorm:"primaryKey;autoIncrement:false"`
	Address string
	OwnerID int64 // a character or a guild
}

func (Plot) TableName() string { return "realm.plots" }
