// Package account holds the GORM models of the account schema.
package account

import (
	"time"

	"github.com/lib/pq"
	"gorm.io/gorm/schema"
)

// Models lists every model of the schema.
func Models() []schema.Tabler {
	return []schema.Tabler{Account{}, Suspension{}, Wallet{}}
}

// An Account is one person. It has an email, a username or both.
type Account struct {
	ID        int64
	Email     string `gorm:"default:null"`
	Username  string `gorm:"default:null"`
	Scheme    string
	Salt      []byte
	Verifier  []byte
	Role      string
	Locked    bool
	CreatedAt time.Time
}

func (Account) TableName() string { return "account.accounts" }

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
	AccountID    int64          `gorm:"primaryKey;autoIncrement:false"`
	Currencies   pq.StringArray `gorm:"type:text[]"`
	Amounts      pq.Int64Array  `gorm:"type:bigint[]"`
	Entitlements pq.StringArray `gorm:"type:text[]"`
}

func (Wallet) TableName() string { return "account.wallets" }
