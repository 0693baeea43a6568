package realm

import "github.com/nexus/nexus/models"

// An Entry identifies a row in one of a key's maps.
type Entry struct {
	KeyID int64  `gorm:"primaryKey;autoIncrement:false"`
	Name  string `gorm:"primaryKey"`
}

// Identity lets generic code reach the Entry that a model embeds.
func (e *Entry) Identity() *Entry { return e }

// A Component is a blob that the game owns.
type Component struct {
	Entry
	Version uint32
	IsJSON  bool
	Data    []byte
}

func (Component) TableName() string { return "realm.components" }

// A SkillGroup is one of a character's skill trees.
type SkillGroup struct {
	Entry
	XP              int64
	EarnedPoints    uint32
	AvailablePoints uint32
	Skills          models.Array[string] `gorm:"type:text[]"`
}

func (SkillGroup) TableName() string { return "realm.skill_groups" }

// A Pet follows a character.
type Pet struct {
	Entry
	GivenName string
	Species   string
	Level     uint32
	Data      []byte
}

func (Pet) TableName() string { return "realm.pets" }

// An AbilityBar is a row of a character's abilities.
type AbilityBar struct {
	Entry
	Abilities models.Array[string] `gorm:"type:text[]"`
}

func (AbilityBar) TableName() string { return "realm.ability_bars" }

// An Unlock is a bitset of what a character has unlocked.
type Unlock struct {
	Entry
	Bits []byte
}

func (Unlock) TableName() string { return "realm.unlocks" }
