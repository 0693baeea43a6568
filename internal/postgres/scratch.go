package postgres

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/nexus/nexus/internal/connstring"
)

// dropTimeout is generous because dropping a database waits for a checkpoint.
const dropTimeout = 2 * time.Minute

// Scratch creates an empty, uniquely named database on the server that
// connectionString leads to. drop removes it, even while it has sessions and after ctx
// has ended.
func Scratch(ctx context.Context, connectionString string) (scratchConnectionString string, drop func() error, err error) {
	name := "nexus_scratch_" + strings.ToLower(rand.Text())
	scratch, err := withDatabase(connectionString, name)
	if err != nil {
		return "", nil, err
	}
	if err := execute(ctx, connectionString, "CREATE DATABASE "+name+" TEMPLATE template0 ENCODING 'UTF8'"); err != nil {
		return "", nil, fmt.Errorf("create a scratch database: %w", err)
	}
	return scratch, func() error {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), dropTimeout)
		defer cancel()
		if err := execute(ctx, connectionString, "DROP DATABASE IF EXISTS "+name+" WITH (FORCE)"); err != nil {
			return fmt.Errorf("drop the scratch database %s: %w", name, err)
		}
		return nil
	}, nil
}

// withDatabase relies on the last dbname winning, in both forms of connection string.
func withDatabase(connectionString, name string) (string, error) {
	separator := " "
	if strings.HasPrefix(connectionString, "postgres://") || strings.HasPrefix(connectionString, "postgresql://") {
		connectionString = strings.TrimRight(connectionString, "?&")
		separator = "?"
		if strings.Contains(connectionString, "?") {
			separator = "&"
		}
	}
	result := connectionString + separator + "dbname=" + name
	// A string that ends in "password=" would swallow the name, and scratch work would
	// land in the real database.
	if config, err := connstring.Parse(result); err != nil {
		return "", err
	} else if config.Database != name {
		return "", errors.New("the connection string is malformed, or ends in a key with no value")
	}
	return result, nil
}

func execute(ctx context.Context, connectionString, sql string) error {
	config, err := connstring.Parse(connectionString)
	if err != nil {
		return err
	}
	conn, err := pgconn.ConnectConfig(ctx, &config.Config)
	if err != nil {
		return err
	}
	return errors.Join(conn.Exec(ctx, sql).Close(), conn.Close(ctx))
}
