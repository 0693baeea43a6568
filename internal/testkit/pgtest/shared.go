package pgtest

import (
	"context"
	"errors"
	"fmt"
	"os"
	"sync"

	"github.com/nexus/nexus/internal/postgres"
)

// sharedServer is the one server of a test process.
type sharedServer struct {
	once   sync.Once
	dir    string
	server *postgres.Server
	err    error

	mu        sync.Mutex
	templates map[string]func() (database string, err error)
}

func (s *sharedServer) start() error {
	s.once.Do(func() {
		if s.dir, s.err = os.MkdirTemp(memoryDir(), "nexus-pgtest-"); s.err != nil {
			return
		}
		s.server, s.err = startEmpty(context.Background(), postgres.Options{
			Dir: s.dir,
			// No test crashes this server, so it need not wait for the disk.
			Settings: map[string]string{"fsync": "off", "full_page_writes": "off", "shared_buffers": "128MB"},
		})
	})
	return s.err
}

func (s *sharedServer) remove() error {
	var err error
	if s.server != nil {
		err = s.server.Crash()
	}
	return errors.Join(err, os.RemoveAll(s.dir))
}

func (s *sharedServer) template(name string, prepare func(string) error) (database string, err error) {
	s.mu.Lock()
	build, known := s.templates[name]
	if !known {
		build = sync.OnceValues(func() (string, error) { return s.buildTemplate(prepare) })
		s.templates[name] = build
	}
	s.mu.Unlock()
	return build()
}

func (s *sharedServer) buildTemplate(prepare func(string) error) (string, error) {
	database, err := createDatabase(s.server, "template0")
	if err != nil {
		return "", err
	}
	if err := prepare(s.server.ConnectionString(database)); err != nil {
		return "", err
	}
	// A database with sessions cannot be copied, and prepare may have left a pool open.
	return database, execute(s.server, fmt.Sprintf(`
		ALTER DATABASE %[1]s ALLOW_CONNECTIONS false;
		SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE datname = '%[1]s'`, database))
}
