package postgres

import "context"

func (s *Server) copyPrimary(ctx context.Context, dir string) error {
	return s.runTool(ctx, "pg_basebackup", dir, "--write-recovery-conf", "--checkpoint=fast", "--no-manifest",
		"--dbname="+s.primary.ConnectionString("postgres"))
}

// Promote makes a standby a primary, and returns once it takes writes.
func (s *Server) Promote(ctx context.Context) error {
	return execute(ctx, s.ConnectionString("postgres"), `DO $$ BEGIN ASSERT pg_promote(), 'the promotion timed out'; END $$`)
}
