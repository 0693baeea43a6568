// Package connstring reads a connection string as psql would, and says what is wrong with one without quoting a password.
package connstring

import (
	"errors"
	"fmt"
	"io/fs"
	"regexp"
	"strings"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
)

// foreignForm matches .NET's "Host=a;Password=b", and URLs such as JDBC's. pgx reads either as one
// keyword and its value, and would then dial its default server or quote the password in an error.
var foreignForm = regexp.MustCompile(`^\s*[\w ]+=[^;'=]*;[\w ]+=|^[^=]*://`)

var errMalformed = errors.New("the connection string is malformed: write it as postgres://user:password@host:5432/database")

// faults pairs words of the parser's message with what to say instead. The first match counts.
// Its own message quotes the string and its values, and a typing mistake can put a password in any of them.
var faults = []struct{ words, say string }{
	{"unable to read CA file", "sslrootcert names a file that cannot be read"},
	{"unable to add CA", "sslrootcert names a file with no PEM certificate in it"},
	{`"sslcert" and "sslkey"`, "sslcert and sslkey must be given together"},
	{"unable to read sslkey", "sslkey names a file that cannot be read"},
	{"decode sslkey", "sslkey names a file with no PEM key in it"},
	{"find sslpassword", "sslkey is encrypted, and sslpassword is missing or wrong"},
	{"decrypt key", "sslkey is encrypted, and sslpassword is missing or wrong"},
	{"unable to read cert", "sslcert names a file that cannot be read"},
	{"unable to load cert", "sslcert and sslkey are not a certificate and its key"},
	{"read service file", "service is set, and the service file cannot be read"},
	{"find service", "service is not in the service file"},
	{"port numbers to", "ports must be one for all hosts, or one for each"},
}

var badValue = regexp.MustCompile(`\b(sslmode|sslcertmode|connect_timeout|target_session_attrs|channel_binding|require_auth|` +
	`m(in|ax)_protocol_version|default_query_exec_mode|(statement|description)_cache_capacity)\b`)

// Parse reads a URL, or name=value pairs.
func Parse(text string) (*pgx.ConnConfig, error) {
	isURL := strings.HasPrefix(text, "postgres://") || strings.HasPrefix(text, "postgresql://")
	if !isURL && foreignForm.MatchString(text) {
		return nil, errMalformed
	}
	config, err := pgx.ParseConfig(text)
	if err != nil {
		return nil, explainParseError(err)
	}
	if err := applyLibpqOptions(&config.Config); err != nil {
		return nil, fmt.Errorf("the connection string's %w", err)
	}
	return config, nil
}

func explainParseError(err error) error {
	if parse, ok := errors.AsType[*pgconn.ParseConfigError](err); ok {
		parse.ConnString = "" // which leaves the cause alone in its message
	}
	cause := err.Error()
	if strings.Contains(cause, "failed to parse as") {
		return errMalformed
	}
	for _, fault := range faults {
		if strings.Contains(cause, fault.words) {
			return fmt.Errorf("the connection string's %s%s", fault.say, fileFault(err))
		}
	}
	if option := badValue.FindString(cause); option != "" {
		return fmt.Errorf("the connection string's %s has a value that is not allowed", option)
	}
	return errMalformed
}

// fileFault says what is wrong with a file, if that is the cause of err.
func fileFault(err error) string {
	file, ok := errors.AsType[*fs.PathError](err)
	switch {
	case !ok:
		return ""
	case strings.Contains(file.Path, "="): // it has swallowed the next setting
		return ": " + file.Err.Error()
	}
	return ": " + file.Error()
}
