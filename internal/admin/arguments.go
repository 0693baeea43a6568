package admin

import (
	"context"
	"strings"

	"github.com/nexus/nexus/api"
	"github.com/nexus/nexus/repo"
	"github.com/nexus/nexus/repo/accounts"
	"github.com/nexus/nexus/repo/reports"
)

func findAccount(ctx context.Context, db repo.Reader, reference string) (accounts.Record, error) {
	if id, ok := api.ParseReference(reference); ok {
		return accounts.Get(ctx, db, id)
	}
	return accounts.Find(ctx, db, reference)
}

func findCharacter(ctx context.Context, db repo.Reader, reference string, deleted bool) (reports.Character, error) {
	if id, ok := api.ParseReference(reference); ok {
		return reports.GetCharacter(ctx, db, id)
	}
	return reports.FindCharacter(ctx, db, reference, deleted)
}

// requireReason refuses an operator's reason that is blank, is not text, or is over limit bytes.
func requireReason(reason string, limit int) error {
	if strings.TrimSpace(reason) == "" {
		return api.Refuse(api.Code_INVALID, "reason", "is required")
	}
	return api.CheckText("reason", reason, limit).Err()
}
