package admin

import (
	"context"
	"strings"

	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/nexus/nexus/api"
	adminapi "github.com/nexus/nexus/api/admin"
	"github.com/nexus/nexus/internal/auth"
	opsmodel "github.com/nexus/nexus/models/ops"
	"github.com/nexus/nexus/models/ops/action"
	"github.com/nexus/nexus/repo"
	"github.com/nexus/nexus/repo/ops"
	"github.com/nexus/nexus/repo/page"
)

// CreateKey makes an API key. Its answer is the only place that the secret ever appears.
func (c *Commands) CreateKey(ctx context.Context, r *adminapi.CreateKeyRequest) (*adminapi.ApiKey, error) {
	return change(ctx, c, action.CreateKey, auth.Redact(r.Name), func(a *attempt) (made *adminapi.ApiKey, err error) {
		scopes := make([]auth.Scope, len(r.Scopes))
		for i, scope := range r.Scopes {
			scopes[i] = auth.Scope(scope)
		}
		err = a.commit(ctx, func(tx repo.Tx) error {
			key, secret, err := auth.Issue(tx, r.Name, scopes)
			made = keyMessage(key)
			made.Secret, a.Details["scopes"] = secret, strings.Join(key.Scopes, ",")
			return err
		})
		return made, err
	})
}

// ListKeys lists API keys by name.
func (c *Commands) ListKeys(ctx context.Context, r *adminapi.PageRequest) (*adminapi.KeyPage, error) {
	return read(ctx, c, action.ListKeys, "", func(db *repo.DB) (*adminapi.KeyPage, error) {
		found, err := ops.ListKeys(ctx, db, page.From(r))
		return &adminapi.KeyPage{Keys: page.Map(found, keyMessage), Next: found.Next}, err
	})
}

// RevokeKey revokes an API key. Every node turns it away within a second.
func (c *Commands) RevokeKey(ctx context.Context, r *adminapi.RevokeKeyRequest) (*adminapi.ApiKey, error) {
	name := auth.Redact(r.Name) // Someone in a hurry will give the key instead of its name.
	return change(ctx, c, action.RevokeKey, name, func(a *attempt) (*adminapi.ApiKey, error) {
		var key opsmodel.APIKey
		err := a.commit(ctx, func(tx repo.Tx) (err error) {
			key, err = ops.RevokeKey(tx, name)
			return err
		})
		return keyMessage(key), err
	})
}

func keyMessage(key opsmodel.APIKey) *adminapi.ApiKey {
	return &adminapi.ApiKey{
		Name: key.Name, Scopes: key.Scopes,
		CreatedAt: timestamppb.New(key.CreatedAt), RevokedAt: api.OptionalTime(key.RevokedAt),
	}
}
