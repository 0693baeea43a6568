package admin

import (
	"context"
	"maps"
	"slices"

	"github.com/nexus/nexus/api"
	adminapi "github.com/nexus/nexus/api/admin"
	"github.com/nexus/nexus/models/account"
	"github.com/nexus/nexus/models/realm"
	"github.com/nexus/nexus/repo"
	"github.com/nexus/nexus/repo/accounts"
	"github.com/nexus/nexus/repo/page"
	"github.com/nexus/nexus/repo/reports"
)

// GetHolder reads any key as it was last saved, with its claim.
func (c *Commands) GetHolder(ctx context.Context, r *adminapi.HolderRequest) (*adminapi.HolderDetails, error) {
	if _, err := c.permit(ctx, command{account.GameMaster, "holder.show", ""}); err != nil {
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
	key, err := read(ctx, c, command{account.GameMaster, "guild.show", r.Guild}, func(db *repo.DB) (_ *int64, err error) {
		id, given := api.ParseReference(r.Guild)
		if !given {
			id, err = reports.FindGuild(ctx, db, r.Guild)
		}
		return &id, err
	})
	if err != nil {
		return nil, err
	}
	details, err := c.GetHolder(ctx, &adminapi.HolderRequest{Key: *key})
	if err == nil && details.Snapshot.GetGuild() == nil {
		return nil, api.Refuse(api.Code_NOT_FOUND, "guild", "there is no guild %d", *key)
	}
	return details, err
}

// SearchGuilds lists guilds by name.
func (c *Commands) SearchGuilds(ctx context.Context, r *adminapi.PageRequest) (*adminapi.GuildPage, error) {
	return read(ctx, c, command{account.GameMaster, "guild.list", ""}, func(db *repo.DB) (*adminapi.GuildPage, error) {
		found, err := reports.Guilds(ctx, db, page.From(r))
		return &adminapi.GuildPage{Guilds: found.Rows, Next: found.Next}, err
	})
}

// SearchParcels lists the parcels that have not been collected.
func (c *Commands) SearchParcels(ctx context.Context, r *adminapi.SearchParcelsRequest) (*adminapi.ParcelPage, error) {
	return read(ctx, c, command{account.GameMaster, "parcel.list", r.Character}, func(db *repo.DB) (_ *adminapi.ParcelPage, err error) {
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
