package repo

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"
	"fmt"
	"io"
	"net"
	"runtime/debug"
	"strings"

	"github.com/jackc/pgx/v5/pgconn"
)

// A Code says why the database did not do a unit of work.
type Code string

// The codes. An error that did not come from the database, such as a refusal, has none.
const (
	Unavailable    Code = "unavailable"     // the database is away, or takes no writes
	Contention     Code = "contention"      // a deadlock, or a lock or transaction timeout
	ServerFault    Code = "server fault"    // a lack of memory or an I/O error, which may strike this work alone
	Duplicate      Code = "duplicate"       // a unique constraint said no
	OutcomeUnknown Code = "outcome unknown" // the reply to COMMIT was lost
	Rejected       Code = "rejected"        // any other error from PostgreSQL
)

// Transient reports whether running the whole unit of work again is safe and may help.
func (c Code) Transient() bool { return c == Unavailable || c == Contention || c == ServerFault }

// An Error is a classified database error. Its text never holds a bound value.
type Error struct {
	Code  Code
	cause error
}

func (e *Error) Unwrap() error { return e.cause }

func (e *Error) Error() string {
	// Data exceptions quote the value at fault.
	if server, ok := errors.AsType[*pgconn.PgError](e.cause); ok && strings.HasPrefix(server.Code, "22") {
		return fmt.Sprintf("database: %s: invalid value (SQLSTATE %s)", e.Code, server.Code)
	}
	return fmt.Sprintf("database: %s: %v", e.Code, e.cause)
}

// CodeOf returns a database error's code, and "" for any other error.
func CodeOf(err error) Code {
	if classified, ok := errors.AsType[*Error](err); ok {
		return classified.Code
	}
	return ""
}

// IsTransient reports whether a statement's error is one that running its whole unit of work again may cure.
func IsTransient(err error) bool { return CodeOf(classify(err)).Transient() }

// Violated returns the name of the constraint that an error violated, or "".
func Violated(err error) string {
	if server, ok := errors.AsType[*pgconn.PgError](err); ok {
		return server.ConstraintName
	}
	return ""
}

func classify(err error) error {
	if err == nil || CodeOf(err) != "" || errors.Is(err, context.Canceled) {
		return err
	}
	if _, ok := errors.AsType[*pgconn.ConnectError](err); ok {
		return &Error{Code: Unavailable, cause: err}
	}
	if server, ok := errors.AsType[*pgconn.PgError](err); ok {
		return &Error{Code: codeOfState(server.Code), cause: err}
	}
	if errors.Is(err, context.DeadlineExceeded) || pgconn.Timeout(err) {
		// It may be this work alone that is slow. Whether the database is away is for the probe to say.
		return &Error{Code: Contention, cause: err}
	}
	if _, ok := errors.AsType[net.Error](err); ok {
		return &Error{Code: Unavailable, cause: err}
	}
	for _, lost := range []error{io.EOF, io.ErrUnexpectedEOF, pgconn.ErrConnClosed, driver.ErrBadConn, sql.ErrConnDone} {
		if errors.Is(err, lost) {
			return &Error{Code: Unavailable, cause: err}
		}
	}
	return err
}

const (
	stateReadOnly           = "25006" // this is no longer the primary
	stateDiskFull           = "53100"
	stateTooManyConnections = "53300"
)

// codeOfState maps a SQLSTATE. See the appendix "PostgreSQL Error Codes".
func codeOfState(state string) Code {
	switch state {
	case "40001", "40P01", "55P03", "57014", "25P03", "25P04":
		return Contention
	case "23505":
		return Duplicate
	case stateReadOnly, stateDiskFull, stateTooManyConnections:
		return Unavailable
	}
	switch state[:min(2, len(state))] {
	case "08", "57":
		return Unavailable
	case "53", "58":
		return ServerFault
	}
	return Rejected
}

// aboutValues reports whether a SQLSTATE finds fault with what was written: a data exception or a constraint.
func aboutValues(state string) bool {
	return strings.HasPrefix(state, "22") || strings.HasPrefix(state, "23")
}

// discard keeps a connection from going back into the pool.
func discard(conn *sql.Conn) {
	_ = conn.Raw(func(any) error { return driver.ErrBadConn })
}

// A Panic is a bug that has been turned into an error, so that the request which meets it holds only
// its own keys, and is not resent to bring down node after node.
type Panic struct{ Value, Stack string }

func (*Panic) Error() string { return "a bug in nexus: see its log" }

// CatchPanic turns a panic into a *Panic. Defer it.
func CatchPanic(err *error) {
	if bug := recover(); bug != nil {
		*err = &Panic{fmt.Sprint(bug), string(debug.Stack())}
	}
}
