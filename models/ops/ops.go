// Package ops holds the GORM models of the ops schema.
package ops

import (
	"time"

	"gorm.io/gorm/schema"

	"github.com/nexus/nexus/models"
)

// Models lists every model of the schema.
func Models() []schema.Tabler {
	return []schema.Tabler{APIKey{}, AuditEntry{}, Setting{}, Node{}, Session{}}
}

// An APIKey lets a program call the API. Only its hash is kept.
// A revoked key keeps its name, so that a name in the audit means one key.
type APIKey struct {
	ID        int64
	Name      string
	Hash      []byte
	Scopes    models.Array[string] `gorm:"type:text[]"`
	CreatedAt time.Time
	RevokedAt *time.Time
}

func (APIKey) TableName() string { return "ops.api_keys" }

// A Session is a browser that has signed in to the console. Only its token's hash is kept.
type Session struct {
	Hash       []byte `gorm:"primaryKey"`
	AccountID  int64  // or 0 for the link that `nexus dev` prints
	Credential []byte // a digest of the one that it signed in with
	ExpiresAt  time.Time
}

func (Session) TableName() string { return "ops.sessions" }

// An AuditEntry records one attempt at a command.
type AuditEntry struct {
	ID      int64
	At      time.Time `gorm:"autoCreateTime"`
	Actor   string
	Channel string
	Action  string
	Target  string
	KeyID   int64 // of the account or character, since names change; or 0
	Outcome Outcome
	Details map[string]string `gorm:"type:jsonb;serializer:json"`
}

func (AuditEntry) TableName() string { return "ops.audit" }

// An Outcome says how a command ended.
type Outcome string

// The outcomes.
const (
	Done    Outcome = "done"
	Denied  Outcome = "denied"  // the caller's role is not enough
	Refused Outcome = "refused" // another rule said no
)

// A Setting may change while nexus runs. One that has no row is at its default.
type Setting struct {
	Name  string `gorm:"primaryKey"`
	Value string
}

func (Setting) TableName() string { return "ops.settings" }

// A Node is a running nexus process, and the last thing that it said of itself.
type Node struct {
	ID         string
	Report     []byte
	ReportedAt time.Time
}

func (Node) TableName() string { return "ops.nodes" }
