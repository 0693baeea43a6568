package repo

import (
	"context"
	"crypto/tls"
	"net"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/stdlib"
)

const (
	// suspectAfter is how long a connection may wait in silence before the probe looks at its session.
	suspectAfter = 2 * time.Second
	// pingAfter is how long a connection may lie idle and be used without a ping.
	pingAfter = time.Second
	// writeStep is small enough that a large write shows its progress.
	writeStep = 256 << 10
)

// sockets watches the pool's connections from below the driver. When a network swallows packets
// nothing fails, so a worker would wait out attemptTimeout, and again on each idle connection.
type sockets struct {
	began time.Time
	// retiredAt is when connections were last found to be in trouble. No older one is used again.
	retiredAt atomic.Int64
	open      sync.Map // of *socket to its session's process id
	failures  failures
}

type socket struct {
	net.Conn
	all      *sockets
	openedAt int64
	calls    atomic.Int32 // reads and writes under way
	activeAt atomic.Int64 // when one last began or ended
}

// A suspect is a socket that has been waiting for suspectAfter.
type suspect struct {
	*socket
	pid int64
}

// watchSockets changes how config dials and reports errors, and returns the options for its pool.
func watchSockets(config *pgx.ConnConfig) (*sockets, []stdlib.OptionOpenDB) {
	all, dial := &sockets{began: time.Now()}, config.DialFunc
	config.DialFunc = func(ctx context.Context, network, address string) (net.Conn, error) {
		conn, err := dial(ctx, network, address)
		if err != nil {
			return nil, err
		}
		return &socket{Conn: conn, all: all, openedAt: all.now()}, nil
	}
	staysOpen := config.OnPgError
	config.OnPgError = func(conn *pgconn.PgConn, err *pgconn.PgError) bool {
		all.failures.note(err)
		return staysOpen(conn, err)
	}
	return all, []stdlib.OptionOpenDB{
		stdlib.OptionAfterConnect(func(_ context.Context, conn *pgx.Conn) error {
			all.open.Store(socketOf(conn), int64(conn.PgConn().PID()))
			return nil
		}),
		stdlib.OptionShouldPing(func(_ context.Context, reuse stdlib.ShouldPingParams) bool {
			if s := socketOf(reuse.Conn); s.retired() {
				_ = s.Close() // so the ping fails, and the pool takes another
				return true
			}
			return reuse.IdleDuration > pingAfter
		}),
	}
}

func socketOf(conn *pgx.Conn) *socket {
	plain := conn.PgConn().Conn()
	if secure, ok := plain.(*tls.Conn); ok {
		plain = secure.NetConn()
	}
	return plain.(*socket)
}

func (all *sockets) now() int64 { return int64(time.Since(all.began)) }

func (all *sockets) retireAll() { all.retiredAt.Store(all.now()) }

func (all *sockets) suspects() (found []suspect) {
	for s, pid := range all.open.Range {
		if s := s.(*socket); s.silent() {
			found = append(found, suspect{s, pid.(int64)})
		}
	}
	return found
}

func (s *socket) retired() bool { return s.openedAt < s.all.retiredAt.Load() }

func (s *socket) silent() bool {
	return s.calls.Load() > 0 && time.Duration(s.all.now()-s.activeAt.Load()) > suspectAfter
}

func (s *socket) noteActivity(calls int32) {
	s.activeAt.Store(s.all.now())
	s.calls.Add(calls)
}

func (s *socket) Read(into []byte) (int, error) {
	s.noteActivity(1)
	defer s.noteActivity(-1)
	return s.Conn.Read(into)
}

func (s *socket) Write(data []byte) (written int, err error) {
	s.noteActivity(1)
	defer s.noteActivity(-1)
	for step := range slices.Chunk(data, writeStep) {
		n, err := s.Conn.Write(step)
		if written += n; err != nil {
			return written, err
		}
		s.noteActivity(0)
	}
	return written, nil
}

func (s *socket) Close() error {
	s.all.open.Delete(s)
	return s.Conn.Close()
}
