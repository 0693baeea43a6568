package realm

import (
	"time"

	"github.com/nexus/nexus/models"
)

// An IndexEntry lets a key be found by a text, or ranked by a score.
type IndexEntry struct {
	Entry
	Text    string
	Score   *int64
	Arrival int64 `gorm:"autoIncrement"` // rises whenever a score changes, and so orders ties
	Hidden  bool  // its key is a deleted character
}

func (IndexEntry) TableName() string { return "realm.index_entries" }

// An IndexRange counts a ranking's entries from one score and arrival up to the next range, apart from any IndexChange.
type IndexRange struct {
	Name    string `gorm:"primaryKey"`
	Score   int64  `gorm:"primaryKey;autoIncrement:false"`
	Arrival int64  `gorm:"primaryKey;autoIncrement:false"`
	Size    int64
}

func (IndexRange) TableName() string { return "realm.index_ranges" }

// An IndexChange is what one statement added to a ranking and took from it, until its ranges count that.
type IndexChange struct {
	ID       int64
	Name     string
	Scores   models.Array[int64] `gorm:"type:bigint[]"`
	Arrivals models.Array[int64] `gorm:"type:bigint[]"`
	Sizes    models.Array[int64] `gorm:"type:bigint[]"`
}

func (IndexChange) TableName() string { return "realm.index_changes" }

// A DroppedIndex is a name that takes no more entries.
type DroppedIndex struct {
	Name      string `gorm:"primaryKey"`
	DroppedAt time.Time
	Emptied   bool
}

func (DroppedIndex) TableName() string { return "realm.dropped_indexes" }
