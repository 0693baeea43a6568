package realm

import "github.com/nexus/nexus/models"

// An Item has one holder, however deep it lies.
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
