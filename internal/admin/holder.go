package admin

import (
	"context"
	"maps"
	"slices"

	"gorm.io/gorm"

	"github.com/nexus/nexus/api"
	"github.com/nexus/nexus/models/account"
	"github.com/nexus/nexus/models/realm"
	"github.com/nexus/nexus/repo/accounts"
	"github.com/nexus/nexus/repo/page"
	"github.com/nexus/nexus/repo/roster"
)

// GetHolder reads any key as it was last saved, with its claim.
func (c *Commands) GetHolder(ctx context.Context, r *api.HolderRequest) (*api.HolderDetails, error) {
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
	details := &api.HolderDetails{Snapshot: snapshot}
	return details, c.db.Holding(r.Key).Read(ctx, func(db *gorm.DB) (err error) {
		if details.Claim, err = roster.ClaimOn(db, r.Key); err != nil {
			return err
		}
		details.Names, err = nameKeys(db, mentioned...)
		return err
	})
}

// GetGuild reads a guild, with its members and its bank.
func (c *Commands) GetGuild(ctx context.Context, r *api.GuildRequest) (*api.HolderDetails, error) {
	key, err := read(ctx, c, command{account.GameMaster, "guild.show", r.Guild}, func(db *gorm.DB) (_ *int64, err error) {
		id, given := api.ParseReference(r.Guild)
		if !given {
			id, err = roster.FindGuild(db, r.Guild)
		}
		return &id, err
	})
	if err != nil {
		return nil, err
	}
	details, err := c.GetHolder(ctx, &api.HolderRequest{Key: *key})
	if err == nil && details.Snapshot.GetGuild() == nil {
		return nil, api.Refuse(api.Code_NOT_FOUND, "guild", "there is no guild %d", *key)
	}
	return details, err
}

// SearchGuilds lists guilds by name.
func (c *Commands) SearchGuilds(ctx context.Context, r *api.PageRequest) (*api.GuildPage, error) {
	return read(ctx, c, command{account.GameMaster, "guild.list", ""}, func(db *gorm.DB) (*api.GuildPage, error) {
		found, err := roster.Guilds(db, page.From(r))
		return &api.GuildPage{Guilds: found.Rows, Next: found.Next}, err
	})
}

// SearchParcels lists the parcels that have not been collected.
func (c *Commands) SearchParcels(ctx context.Context, r *api.SearchParcelsRequest) (*api.ParcelPage, error) {
	return read(ctx, c, command{account.GameMaster, "parcel.list", r.Character}, func(db *gorm.DB) (_ *api.ParcelPage, err error) {
		var character roster.Character
		if r.Character != "" {
			if character, err = findCharacter(db, r.Character, false); err != nil {
				return nil, err
			}
		}
		found, err := roster.Parcels(db, character.ID, page.Request{Cursor: r.Cursor, Limit: int(r.Limit)})
		if err != nil {
			return nil, err
		}
		var mentioned []int64
		for _, parcel := range found.Rows {
			mentioned = append(mentioned, parcel.SenderID, parcel.RecipientID)
		}
		names, err := nameKeys(db, mentioned...)
		return &api.ParcelPage{Parcels: page.Map(found, roster.Parcel.Summary), Next: found.Next, Names: names}, err
	})
}

// nameKeys says what each key stands for, accounts included.
func nameKeys(db *gorm.DB, keys ...int64) (map[int64]*api.KeyName, error) {
	names, err := roster.Names(db, keys)
	if err != nil || !slices.ContainsFunc(keys, api.IsAccount) {
		return names, err
	}
	logins, err := accounts.Logins(db, keys)
	for id, login := range logins {
		names[id] = &api.KeyName{Kind: string(realm.KindAccount), Name: login}
	}
	return names, err
}
