package auth

import (
	"context"
	"log/slog"
	"os"
	"path/filepath"
	"strings"

	"github.com/nexus/nexus/repo"
)

// DevKey returns a master key that is kept in a file in dir, so that it stays the same across restarts.
// It makes a new one if that is missing or revoked.
func DevKey(ctx context.Context, db *repo.DB, dir string) (string, error) {
	file := filepath.Join(dir, "api-key")
	guard, err := New(ctx, db, slog.New(slog.DiscardHandler))
	if err != nil {
		return "", err
	}
	kept, _ := os.ReadFile(file) // an unreadable key is replaced
	secret := strings.TrimSpace(string(kept))
	if key, err := guard.find(ctx, secret); key != nil || err != nil {
		return secret, err
	}
	if secret, err = NewMasterKey(ctx, db, "dev"); err != nil {
		return "", err
	}
	return secret, os.WriteFile(file, []byte(secret+"\n"), 0o600)
}
