package admin

import (
	"context"
	"maps"
	"slices"

	"github.com/nexus/nexus/api"
	adminapi "github.com/nexus/nexus/api/admin"
	"github.com/nexus/nexus/models/ops/action"
	"github.com/nexus/nexus/models/realm"
	"github.com/nexus/nexus/repo"
	"github.com/nexus/nexus/repo/accounts"
	"github.com/nexus/nexus/repo/history"
	"github.com/nexus/nexus/repo/page"
	"github.com/nexus/nexus/repo/reports"
)

// GetHolder reads any key as it was last saved, with its claim.
func (c *Commands) GetHolder(ctx context.Context, r *adminapi.HolderRequest) (*adminapi.HolderDetails, error) {
	if _, err := c.permit(ctx, action.ShowHolder, ""); err != nil {
		return nil, err
	}
	snapshot, err := c.store.Snapshot(ctx, r.Key)
	if err != nil {
		return nil, err
	}
	if snapshot == nil {
		return nil, api.RefuseKey(api.Code_NOT_FOUND, r.Key, "there is no key %d", r.Key)
	}
	mentioned := append(slices.Collect(maps.Keys(snapshot.GetGuild().GetMembers())), r.Key, snapshot.GetCharacter().GetGuild(),
		snapshot.GetPlot().GetOwner(), snapshot.GetParcel().GetSender(), snapshot.GetParcel().GetRecipient())
	details := &adminapi.HolderDetails{Snapshot: snapshot}
	db := c.db.Holding(r.Key)
	if details.Claim, err = reports.ClaimOn(ctx, db, r.Key); err == nil {
		details.Names, err = nameKeys(ctx, db, mentioned...)
	}
	return details, err
}

// GetGuild reads a guild, with its members and its bank.
func (c *Commands) GetGuild(ctx context.Context, r *adminapi.GuildRequest) (*adminapi.HolderDetails, error) {
	_, err := c.permit(ctx, action.ShowGuild, r.Guild)
	key, given := api.ParseReference(r.Guild)
	if err == nil && !given {
		key, err = reports.FindGuild(ctx, c.db, r.Guild)
	}
	if err != nil {
		return nil, err
	}
	details, err := c.GetHolder(ctx, &adminapi.HolderRequest{Key: key})
	if err == nil && details.Snapshot.GetGuild() == nil {
		return nil, api.Refuse(api.Code_NOT_FOUND, "guild", "there is no guild %d", key)
	}
	return details, err
}

// SearchGuilds lists guilds by name.
func (c *Commands) SearchGuilds(ctx context.Context, r *adminapi.PageRequest) (*adminapi.GuildPage, error) {
	return read(ctx, c, action.ListGuilds, "", func(db *repo.DB) (*adminapi.GuildPage, error) {
		found, err := reports.Guilds(ctx, db, page.From(r))
		return &adminapi.GuildPage{Guilds: found.Rows, Next: found.Next}, err
	})
}

// SearchParcels lists the parcels that have not been collected.
func (c *Commands) SearchParcels(ctx context.Context, r *adminapi.SearchParcelsRequest) (*adminapi.ParcelPage, error) {
	return read(ctx, c, action.ListParcels, r.Character, func(db *repo.DB) (_ *adminapi.ParcelPage, err error) {
		var character reports.Character
		if r.Character != "" {
			if character, err = findCharacter(ctx, db, r.Character, false); err != nil {
				return nil, err
			}
		}
		found, err := reports.Parcels(ctx, db, character.ID, page.Request{Cursor: r.Cursor, Limit: int(r.Limit)})
		if err != nil {
			return nil, err
		}
		var mentioned []int64
		for _, parcel := range found.Rows {
			mentioned = append(mentioned, parcel.SenderID, parcel.RecipientID)
		}
		names, err := nameKeys(ctx, db, mentioned...)
		return &adminapi.ParcelPage{Parcels: page.Map(found, reports.Parcel.Summary), Next: found.Next, Names: names}, err
	})
}

// nameKeys says what each key stands for, accounts included.
func nameKeys(ctx context.Context, db repo.Reader, keys ...int64) (map[int64]*adminapi.KeyName, error) {
	names, err := reports.Names(ctx, db, keys)
	if err != nil || !slices.ContainsFunc(keys, api.IsAccount) {
		return names, err
	}
	logins, err := accounts.Logins(ctx, db, keys)
	for id, login := range logins {
		names[id] = &adminapi.KeyName{Kind: string(realm.KindAccount), Name: login}
	}
	return names, err
}

// GetItem reads an item, and who holds it now.
func (c *Commands) GetItem(ctx context.Context, r *adminapi.ItemRequest) (*adminapi.ItemDetails, error) {
	return read(ctx, c, action.ShowItem, "", func(db *repo.DB) (*adminapi.ItemDetails, error) {
		details, err := reports.Item(ctx, db, r.Item)
		if err == nil {
			details.Names, err = nameKeys(ctx, db, details.Holder)
		}
		return details, err
	})
}

// ListLedger follows the moves of a key or an item, newest first.
func (c *Commands) ListLedger(ctx context.Context, r *adminapi.ListLedgerRequest) (*adminapi.LedgerPage, error) {
	if _, err := c.permit(ctx, action.ListLedger, ""); err != nil {
		return nil, err
	}
	if (r.Key == 0) == (r.Item == 0) {
		return nil, api.Refuse(api.Code_INVALID, "key", "give either a key or an item")
	}
	follow, id := history.LedgerOfKey, r.Key
	if r.Item != 0 {
		follow, id = history.LedgerOfItem, r.Item
	}
	db := c.db.Holding(r.Key)
	found, err := follow(ctx, db, id, page.Request{Cursor: r.Cursor, Limit: int(r.Limit)})
	if err != nil {
		return nil, err
	}
	mentioned := []int64{r.Key}
	for _, entry := range found.Rows {
		mentioned = append(mentioned, entry.SourceID, entry.TargetID)
	}
	names, err := nameKeys(ctx, db, mentioned...)
	return &adminapi.LedgerPage{Entries: page.Map(found, history.LedgerLine), Next: found.Next, Names: names}, err
}
