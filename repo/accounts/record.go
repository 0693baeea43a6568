package accounts

import (
	"time"

	"google.golang.org/protobuf/types/known/timestamppb"
	"gorm.io/gorm"

	"github.com/nexus/nexus/api"
	"github.com/nexus/nexus/models/account"
)

// A Record is an account with the suspensions that are in force or yet to start.
type Record struct {
	account.Account
	Suspensions []account.Suspension `gorm:"serializer:json"`
	ReadAt      time.Time            // by the database's clock, which suspensions go by
}

// recordColumns selects a Record from the account a.
const recordColumns = `a.*, ` + suspensionColumns

const suspensionColumns = `now() AS read_at, (
	SELECT json_agg(json_build_object('StartsAt', starts_at, 'EndsAt', ends_at, 'Reason', reason, 'ImposedBy', imposed_by)
		ORDER BY ends_at DESC NULLS FIRST)
	FROM account.suspensions WHERE account_id = a.id AND (ends_at IS NULL OR ends_at > now())) AS suspensions`

func records(db *gorm.DB) *gorm.DB { return db.Table("account.accounts AS a").Select(recordColumns) }

func (r Record) inForce(s account.Suspension) bool { return !s.StartsAt.After(r.ReadAt) }

// Message converts the record, leaving out its salt and verifier.
func (r Record) Message() *api.Account {
	message := &api.Account{
		Id: r.ID, Email: r.Email, Username: r.Username, Role: string(r.Role), Locked: r.LockedAt != nil,
		Scheme: r.Scheme, CreatedAt: timestamppb.New(r.CreatedAt),
	}
	for _, s := range r.Suspensions {
		message.Suspensions = append(message.Suspensions, &api.Suspension{
			StartsAt: timestamppb.New(s.StartsAt), EndsAt: api.OptionalTime(s.EndsAt), Reason: s.Reason, ImposedBy: s.ImposedBy,
			InForce: r.inForce(s),
		})
	}
	return message
}
