// Package account holds the GORM models of the account schema.
package account

import (
	"cmp"
	"slices"
	"time"

	"github.com/google/uuid"
	"gorm.io/gorm/schema"

	"github.com/nexus/nexus/models"
)

// Models lists every model of the schema.
func Models() []schema.Tabler {
	return []schema.Tabler{Account{}, Suspension{}, Wallet{}, Secret{}, Purchase{}, Lineage{}, Erasure{}}
}

// An Account is one person. It has an email, a username or both.
type Account struct {
	ID       int64
	Email    string `gorm:"default:null"`
	Username string `gorm:"default:null"`
	Credential
	Role      Role
	LockedAt  *time.Time
	CreatedAt time.Time
}

func (Account) TableName() string { return "account.accounts" }

// Login returns the name that an account is known by.
func (a Account) Login() string { return cmp.Or(a.Username, a.Email) }

// A Credential is what a password is checked against. One with no scheme matches no password.
type Credential struct {
	Scheme   string
	Salt     []byte
	Verifier []byte
}

// A Role says which commands an account may run.
type Role string

// The roles. Each may do all that the one before it may.
const (
	Regular       Role = "Regular"
	GameMaster    Role = "GameMaster"
	Administrator Role = "Administrator"
)

// Roles lists the roles, least trusted first.
func Roles() []Role { return []Role{Regular, GameMaster, Administrator} }

// AtLeast reports whether a role may do all that another may.
func (r Role) AtLeast(other Role) bool {
	return slices.Index(Roles(), r) >= slices.Index(Roles(), other)
}

// A Suspension bars an account from StartsAt until EndsAt, or for ever.
type Suspension struct {
	ID        int64
	AccountID int64
	StartsAt  time.Time
	EndsAt    *time.Time
	Reason    string
	ImposedBy string
}

func (Suspension) TableName() string { return "account.suspensions" }

// A Wallet is what an account owns. Every account has one, and it is the account's key row.
type Wallet struct {
	AccountID    int64                `gorm:"primaryKey;autoIncrement:false"`
	Currencies   models.Array[string] `gorm:"type:text[]"`
	Amounts      models.Array[int64]  `gorm:"type:bigint[]"`
	Entitlements models.Array[string] `gorm:"type:text[]"`
}

func (Wallet) TableName() string { return "account.wallets" }

// A Secret is made once, with its database.
type Secret struct {
	Name  string `gorm:"primaryKey"`
	Value []byte
}

func (Secret) TableName() string { return "account.secrets" }

// An Erasure is all that is left of an account that was erased. It tells each realm to erase its own part.
type Erasure struct {
	AccountID int64 `gorm:"primaryKey;autoIncrement:false"`
	At        time.Time
	Number    int64 `gorm:"autoIncrement"` // in the order in which they were made
}

func (Erasure) TableName() string { return "account.erasures" }

// A Purchase is paid for, and is to be delivered by a realm in another database.
type Purchase struct {
	Operation uuid.UUID `gorm:"primaryKey;type:uuid"`
	AccountID int64
	RealmID   int64 // the identity of the realm's database
	ParcelID  int64
	// DeliveredIn is when the realm had last been recovered as it took delivery, or 0.
	// A later recovery therefore makes every purchase due again.
	DeliveredIn int64
	Request     []byte
	Refusal     []byte // why the realm could not deliver it, once it has been refunded
}

func (Purchase) TableName() string { return "account.purchases" }

// A Lineage is the one copy of a realm that may use this accounts database. Each recovery makes another copy.
type Lineage struct {
	RealmID     int64 `gorm:"primaryKey;autoIncrement:false"`
	RecoveredAt int64
	DatabaseOID int64 `gorm:"column:database_oid"` // tells a realm from one that used it as a template
	Heartbeat   int64 // counts up while the realm is served, so a copy of its disk falls behind
}

func (Lineage) TableName() string { return "account.lineages" }
