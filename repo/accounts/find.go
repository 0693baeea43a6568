package accounts

import (
	"context"
	"time"

	"google.golang.org/protobuf/types/known/timestamppb"
	"gorm.io/gorm"

	"github.com/nexus/nexus/api"
	"github.com/nexus/nexus/models"
	"github.com/nexus/nexus/models/account"
	"github.com/nexus/nexus/repo"
	"github.com/nexus/nexus/repo/page"
)

// Get reads an account by id.
func Get(ctx context.Context, from repo.Reader, id int64) (Record, error) {
	record, err := repo.Scan[Record](ctx, from, `SELECT `+recordColumns+` FROM account.accounts AS a WHERE a.id = ?`, id)
	if err == nil && record.ID == 0 {
		err = api.Refuse(api.Code_NOT_FOUND, "account", "there is no account %d", id)
	}
	return record, err
}

// Find reads an account by login.
func Find(ctx context.Context, from repo.Reader, login string) (Record, error) {
	entry, err := Lookup(ctx, from, login)
	if err == nil && entry.ID == 0 {
		err = api.Refuse(api.Code_NOT_FOUND, "account", "there is no account %q", login)
	}
	return entry.Record, err
}

// An Entry is what Lookup finds. Its record is zero if there is no such account.
type Entry struct {
	Record
	// Seed cannot be guessed, and is the same for every spelling that would find the same account.
	Seed []byte
}

// Lookup reads an account by login, in one query whose cost does not tell whether the account exists:
// it always reads and returns the nearest account, which is dropped here unless it is the one.
func Lookup(ctx context.Context, from repo.Reader, login string) (Entry, error) {
	login, err := cleanLogin("login", login)
	if err != nil {
		return Entry{}, err
	}
	type nearest struct {
		Entry
		Found bool
	}
	column := loginColumn(login)
	row, err := repo.Scan[nearest](ctx, from, `
		SELECT `+recordColumns+`, a.`+column+` = @login AS found,
			sha256(s.value || int8send(hashtextextended(CAST(@login AS text) COLLATE account.nocase, 0))) AS seed
		FROM account.secrets s
		LEFT JOIN (SELECT * FROM account.accounts WHERE `+column+` >= @login ORDER BY `+column+` LIMIT 1) a ON true
		WHERE s.name = 'decoy'`, map[string]any{"login": login})
	if !row.Found {
		row.Record = Record{}
	}
	return row.Entry, err
}

// Logins returns the logins of those of these accounts that exist.
func Logins(ctx context.Context, from repo.Reader, ids []int64) (map[int64]string, error) {
	found, err := repo.Scan[[]account.Account](ctx, from, `SELECT id, username, email FROM account.accounts WHERE id = ANY(?)`, models.Array[int64](ids))
	logins := make(map[int64]string, len(found))
	for _, a := range found {
		logins[a.ID] = a.Login()
	}
	return logins, err
}

// List lists accounts, newest first. With a prefix it searches usernames and emails, in their order.
func List(ctx context.Context, from repo.Reader, r page.Request) (page.Of[Record], error) {
	if r.Prefix == "" {
		return repo.Read(ctx, from, func(db *gorm.DB) (page.Of[Record], error) {
			return page.NewestFirst(records(db), r, "a.id", func(record Record) int64 { return record.ID })
		})
	}
	if err := r.Check(); err != nil {
		return page.Of[Record]{}, err
	}
	type match struct {
		Record
		Matched string
	}
	// An account that matches both ways is listed by its username. The search of emails stops where
	// a full page of usernames did, or it could pass over all of those accounts to find nothing.
	matches, err := repo.Scan[[]match](ctx, from, `
		WITH named AS (
			SELECT *, username AS matched FROM account.accounts
			WHERE @byUsername AND username > @cursor ORDER BY username LIMIT @fetch),
		mailed AS (
			SELECT *, email AS matched FROM account.accounts
			WHERE @byEmail AND email > @cursor AND @byUsername IS NOT TRUE
				AND email <= coalesce((SELECT matched FROM named ORDER BY matched OFFSET @last LIMIT 1), U&'\FFFF')
			ORDER BY email LIMIT @fetch)
		SELECT `+recordColumns+` FROM (TABLE named UNION ALL TABLE mailed ORDER BY matched LIMIT @fetch) a ORDER BY matched`,
		map[string]any{
			"byUsername": page.StartsWith("username", r.Prefix), "byEmail": page.StartsWith("email", r.Prefix),
			"cursor": r.Cursor, "fetch": r.Fetch(), "last": r.Fetch() - 1,
		})
	found := page.Cut(r, matches, func(m match) string { return m.Matched })
	return page.Of[Record]{Rows: page.Map(found, func(m match) Record { return m.Record }), Next: found.Next}, err
}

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
