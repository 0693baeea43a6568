package accounts

import (
	"github.com/nexus/nexus/models"
	"gorm.io/gorm"

	"github.com/nexus/nexus/api"
	"github.com/nexus/nexus/models/account"
	"github.com/nexus/nexus/repo/page"
)

// Get reads an account by id.
func Get(db *gorm.DB, id int64) (record Record, err error) {
	err = records(db).Where("a.id = ?", id).Scan(&record).Error
	if err == nil && record.ID == 0 {
		err = api.Refuse(api.Code_NOT_FOUND, "account", "there is no account %d", id)
	}
	return record, err
}

// Find reads an account by login.
func Find(db *gorm.DB, login string) (Record, error) {
	entry, err := Lookup(db, login)
	if err == nil && entry.ID == 0 {
		err = api.Refuse(api.Code_NOT_FOUND, "account", "there is no account %q", login)
	}
	return entry.Record, err
}

// An Entry is the directory's answer. Its record is zero if there is no such account.
type Entry struct {
	Record
	// Seed cannot be guessed, and is the same for every spelling that would find the same account.
	Seed []byte
}

// Lookup reads the directory, in one query whose cost does not tell whether the account exists:
// it always reads and returns the nearest account, which is dropped here unless it is the one.
func Lookup(db *gorm.DB, login string) (Entry, error) {
	login, err := cleanLogin("login", login)
	if err != nil {
		return Entry{}, err
	}
	var row struct {
		Entry
		Found bool
	}
	column := loginColumn(login)
	err = db.Raw(`
		SELECT `+recordColumns+`, a.`+column+` = @login AS found,
			sha256(s.value || int8send(hashtextextended(CAST(@login AS text) COLLATE account.nocase, 0))) AS seed
		FROM account.secrets s
		LEFT JOIN (SELECT * FROM account.accounts WHERE `+column+` >= @login ORDER BY `+column+` LIMIT 1) a ON true
		WHERE s.name = 'decoy'`, map[string]any{"login": login}).Scan(&row).Error
	if !row.Found {
		row.Record = Record{}
	}
	return row.Entry, err
}

// Logins returns the logins of those of these accounts that exist.
func Logins(db *gorm.DB, ids []int64) (map[int64]string, error) {
	var found []account.Account
	err := db.Select("id", "username", "email").Where("id = ANY(?)", models.Array[int64](ids)).Find(&found).Error
	logins := make(map[int64]string, len(found))
	for _, a := range found {
		logins[a.ID] = a.Login()
	}
	return logins, err
}

// List lists accounts, newest first. With a prefix it searches usernames and emails, in their order.
func List(db *gorm.DB, r page.Request) (page.Of[Record], error) {
	if r.Prefix == "" {
		return page.NewestFirst(records(db), r, "a.id", func(record Record) int64 { return record.ID })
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
	var matches []match
	err := db.Raw(`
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
		}).Scan(&matches).Error
	found := page.Cut(r, matches, func(m match) string { return m.Matched })
	return page.Of[Record]{Rows: page.Map(found, func(m match) Record { return m.Record }), Next: found.Next}, err
}
