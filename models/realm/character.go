package realm

import (
	"time"

	"github.com/nexus/nexus/models"
)

// A Character is who it is, which no save changes, and its parts, which saves write one by one.
type Character struct {
	ID        int64 `gorm:"primaryKey;autoIncrement:false"`
	AccountID int64
	Slot      int32
	Name      string
	CreatedAt time.Time
	DeletedAt *time.Time

	Progress
	Position
	Stats
	Look
	Body
	Profile
	Class
	Navigation
	Ethos
	Backstory
}

func (Character) TableName() string { return "realm.characters" }

// Progress is how far a character has come.
type Progress struct {
	Level uint32
	XP    int64
}

// Position is where a character stands.
type Position struct {
	Zone            string
	X, Y, Z, Facing float64
}

// Stats is a map, as two lists in step.
type Stats struct {
	StatNames  models.Array[string]  `gorm:"type:text[]"`
	StatValues models.Array[float64] `gorm:"type:double precision[]"`
}

// Look is what was chosen in the character creator.
type Look struct {
	LookChoices models.Array[string]  `gorm:"type:text[]"`
	LookValues  models.Array[int64]   `gorm:"type:bigint[]"`
	BoneNames   models.Array[string]  `gorm:"type:text[]"`
	BoneValues  models.Array[float64] `gorm:"type:double precision[]"`
}

// Body is what a character is.
type Body struct {
	Species  string
	Humanoid bool
	BodyData []byte
}

// Profile is the side and the rules that a character plays by.
type Profile struct {
	Faction  string
	Hardcore bool
}

// Class is a character's class or two.
type Class struct {
	PrimaryClass          string
	SecondaryClass        string
	SecondaryLevel        uint32
	SecondaryFutureLevels uint32
}

// Navigation holds two optional points, each as x, y, z and facing.
type Navigation struct {
	WaypointZone  string
	Waypoint      models.Array[float64] `gorm:"type:double precision[]"`
	MapMarkerZone string
	MapMarker     models.Array[float64] `gorm:"type:double precision[]"`
}

// Ethos is a map, as two lists in step.
type Ethos struct {
	EthosAxes   models.Array[string]  `gorm:"type:text[]"`
	EthosValues models.Array[float64] `gorm:"type:double precision[]"`
}

// Backstory is a character's background.
type Backstory struct {
	Background     string
	BackgroundNote string
}
