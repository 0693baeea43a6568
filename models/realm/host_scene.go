package realm

import (
	"time"
)

// A SceneStatus is the name of an api.SceneStatus.
type SceneStatus string

// The statuses of a scene.
const (
	ScenePending SceneStatus = "PENDING"
	SceneLoading SceneStatus = "LOADING"
	SceneReady   SceneStatus = "READY"
	SceneFailed  SceneStatus = "FAILED"
)

// A Scene is one copy of a zone or dungeon.
type Scene struct {
	ID          int64
	World       string
	Name        string
	Type        string
	Status      SceneStatus
	CharacterID int64 // who opened it, or 0
	PartyID     int64
	Difficulty  int32
	Private     bool
	HostID      int64 // the host that dequeued it, or 0
	Handle      int64
	Population  int32
	CreatedAt   time.Time `gorm:"autoCreateTime:false;default:now()"` // by the database's clock, as the reaper is
}

func (Scene) TableName() string { return "realm.scenes" }

// A SceneMember puts a character on the roster of an instance.
type SceneMember struct {
	CharacterID int64 `gorm:"primaryKey;autoIncrement:false"`
	SceneID     int64 `gorm:"primaryKey;autoIncrement:false"`
}

func (SceneMember) TableName() string { return "realm.scene_members" }

// A Host is one run of a game server process.
type Host struct {
	ID         int64 `gorm:"primaryKey;autoIncrement:false"`
	Name       string
	Address    string
	Population int32
	StartedAt  time.Time
	LapsesAt   time.Time
	Ended      bool // it has lapsed for good, and its claims are free at once
	UsesRounds bool // so no single call may claim for it, or write its claims
}

func (Host) TableName() string { return "realm.hosts" }

// A Notice is a message that waits for a host's next pulse.
type Notice struct {
	ID       int64
	HostID   int64
	Kind     string
	KeyID    int64
	Epoch    int64
	Reason   string
	ParcelID int64
}

func (Notice) TableName() string { return "realm.notices" }
