package realm

import "time"

// A Host is one run of a game server process.
type Host struct {
	ID         int64 `gorm:"primaryKey;autoIncrement:false"`
	Name       string
	Address    string
	Population int32
	StartedAt  time.Time
	LapsesAt   time.Time
	Ended      bool // it has lapsed for good, and its claims are free at once
}

func (Host) TableName() string { return "realm.hosts" }

// A Notice is news that waits for a host's next pulse.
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
