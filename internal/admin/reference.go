package admin

import (
	"context"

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
