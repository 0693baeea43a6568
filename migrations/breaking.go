package migrations

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"gorm.io/gorm"
)

// Breaking ends the id of a migration that older binaries must not run on, as in the file
// 0003_split_names.breaking.sql. The mark is in the id because that is all that they see of it.
const Breaking = ".breaking"

// ErrTooOld means that the database has a breaking migration that this binary lacks.
var ErrTooOld = errors.New("this binary is too old for the database")

// KnownSetting is the PostgreSQL setting that each of nexus's transactions sets to [Known].
const KnownSetting = "nexus.migrations"

// Known lists the schemas' breaking migrations, as the database's triggers look for them.
func Known(schemas []Schema) string {
	var known strings.Builder
	for _, schema := range schemas {
		for _, migration := range schema.Migrations {
			if isBreaking(migration.ID) {
				known.WriteString(schema.label(migration.ID))
			}
		}
	}
	return known.String()
}

func isBreaking(id string) bool { return strings.HasSuffix(id, Breaking) }

func (s Schema) label(id string) string { return "<" + s.Name + "/" + id + ">" }

// RequireKnown fails with [ErrTooOld] if one of these schemas has a breaking migration that this binary lacks.
func RequireKnown(db *gorm.DB, schemas []Schema) error {
	for _, schema := range schemas {
		if _, err := schema.usableStatus(db); err != nil {
			return err
		}
	}
	return nil
}

func (s Schema) usableStatus(db *gorm.DB) (Status, error) {
	status, err := s.Status(db)
	if i := slices.IndexFunc(status.Unknown, isBreaking); i >= 0 {
		return status, s.tooOld(status.Unknown[i])
	}
	return status, err
}

func (s Schema) tooOld(id string) error {
	return fmt.Errorf("%w, which has migration %s of schema %s: run the release that migrated it, or a later one", ErrTooOld, id, s.Name)
}

// refuseOlderBinary is called only for a writer that has not named the migration. That may be an operator's own
// SQL, which passes. v0.1.0 names none, but every transaction of its makes these three settings.
// The error's class is one that every release takes for an outage, so it keeps what it could not save.
const refuseOlderBinary = `() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    IF current_setting('` + KnownSetting + `', true) <> '' OR (current_setting('transaction_timeout'),
        current_setting('idle_in_transaction_session_timeout'), current_setting('client_min_messages')) = ('30s', '5s', 'warning') THEN
        RAISE operator_intervention USING MESSAGE = TG_ARGV[0];
    END IF;
    RETURN NULL;
END $$`

// stopOlderBinaries has the database refuse their writes, if a pending migration is breaking. Creating a trigger waits
// for the table's writers, so none is left halfway. A newer binary pays one search of a short text for each statement.
func (s Schema) stopOlderBinaries(tx *gorm.DB, pending []string) error {
	breaking := slices.DeleteFunc(slices.Clone(pending), func(id string) bool { return !isBreaking(id) })
	if len(breaking) == 0 {
		return nil
	}
	id := breaking[len(breaking)-1] // a binary that has it has the earlier ones
	var statements string
	err := tx.Raw(`SELECT format('CREATE OR REPLACE FUNCTION %I.refuse_older_binary%s;', name, body) || string_agg(format(
			'CREATE OR REPLACE TRIGGER %I BEFORE INSERT OR UPDATE OR DELETE ON %I.%I
			WHEN (strpos(coalesce(current_setting(%L, true), %L), %L) = 0) EXECUTE FUNCTION %I.refuse_older_binary(%L);',
			'needs_' || name, schemaname, tablename, setting, '', label, name, message), '')
		FROM pg_tables, (VALUES (?, ?, ?, ?, ?)) AS given (name, body, setting, label, message)
		WHERE schemaname IN ? AND tablename <> 'migrations' GROUP BY name, body`,
		s.Name, refuseOlderBinary, KnownSetting, s.label(id), s.tooOld(id).Error(), s.releasedWith()).Scan(&statements).Error
	if err != nil || statements == "" {
		return err
	}
	return tx.Exec(statements).Error
}

// releasedWith returns the schemas that a binary is too old for if it is too old for this one.
func (s Schema) releasedWith() []string {
	if slices.Contains(builtIn, s.Name) {
		return builtIn
	}
	return []string{s.Name}
}
