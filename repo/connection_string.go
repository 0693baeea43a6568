package repo

import (
	"errors"
	"regexp"
	"strings"

	"github.com/jackc/pgx/v5"
)

// foreignForm matches .NET's "Host=a;Password=b", and URLs such as JDBC's. pgx reads either as one
// keyword and its value, and would then dial its default server or quote the password in an error.
var foreignForm = regexp.MustCompile(`^\s*[\w ]+=[^;'=]*;[\w ]+=|^[^=]*://`)

// The parser's own message quotes the string, and cannot always find the password in it.
var errMalformed = errors.New("the connection string is malformed: write it as postgres://user:password@host:5432/database")

func parseConnectionString(text string) (*pgx.ConnConfig, error) {
	isURL := strings.HasPrefix(text, "postgres://") || strings.HasPrefix(text, "postgresql://")
	config, err := pgx.ParseConfig(text)
	if err != nil || !isURL && foreignForm.MatchString(text) {
		return nil, errMalformed
	}
	return config, nil
}
