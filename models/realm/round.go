package realm

// A Cursor is how far a host's rounds have got.
type Cursor struct {
	HostID int64 `gorm:"primaryKey;autoIncrement:false"`
	Count  int64
	// Nonce is random, so that a database which has gone back in time cannot count up to the same cursor again.
	Nonce, PreviousNonce int64
	// Fingerprint and Reply are of the last round, for when it is sent again.
	Fingerprint int64
	Reply       []byte
}

func (Cursor) TableName() string { return "realm.cursors" }

// A StagedSave waits to commit with a later round of its host.
type StagedSave struct {
	ID     int64
	HostID int64
	KeyID  int64
	Epoch  int64
	Save   []byte // an api.SaveRequest, or nothing if the key is gone
}

func (StagedSave) TableName() string { return "realm.staged_saves" }

// A LapsedClaim was taken from a host that uses rounds, because it had stopped pulsing.
type LapsedClaim struct {
	HostID int64 `gorm:"primaryKey;autoIncrement:false"`
	KeyID  int64 `gorm:"primaryKey;autoIncrement:false"`
	Epoch  int64 `gorm:"primaryKey;autoIncrement:false"`
}

func (LapsedClaim) TableName() string { return "realm.lapsed_claims" }
