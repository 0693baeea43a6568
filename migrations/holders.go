package migrations

import (
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
	"gorm.io/gorm"
)

const (
	holderInterval = 100 * time.Millisecond
	// checksBeforeReport is how many times the holders are checked before the wait is reported.
	checksBeforeReport = 5
)

// A holder is a transaction that has a lock on one of nexus's tables.
type holder struct{ Transaction, Session string }

func lostLock(err error) bool {
	const lockNotAvailable, deadlock = "55P03", "40P01"
	server, ok := errors.AsType[*pgconn.PgError](err)
	return ok && (server.Code == lockNotAvailable || server.Code == deadlock)
}

// awaitHolders returns once the present holders have ended. It takes no lock, so nothing queues behind it.
func (s Schema) awaitHolders(db *gorm.DB, waiting func(sessions string)) error {
	left, err := s.holders(db)
	for checks := 1; err == nil; checks++ {
		time.Sleep(holderInterval)
		var now []holder
		now, err = s.holders(db)
		if left = slices.DeleteFunc(left, func(h holder) bool { return !slices.Contains(now, h) }); len(left) == 0 {
			break
		}
		if checks == checksBeforeReport {
			var sessions []string
			for _, h := range left {
				sessions = append(sessions, h.Session)
			}
			waiting(strings.Join(sessions, ", "))
		}
	}
	return err
}

func (s Schema) holders(db *gorm.DB) (found []holder, err error) {
	err = db.Raw(`SELECT DISTINCT virtualtransaction AS transaction,
			coalesce(nullif(application_name, ''), 'a session') || coalesce(' (pid ' || pid || ')', '') AS session
		FROM pg_locks LEFT JOIN pg_stat_activity USING (pid)
			JOIN pg_class ON pg_class.oid = relation JOIN pg_namespace ON pg_namespace.oid = relnamespace
		WHERE granted AND database = (SELECT oid FROM pg_database WHERE datname = current_database()) AND nspname IN ?`,
		slices.Concat(builtIn, []string{s.Name})).Scan(&found).Error
	return found, err
}
