package scenes

import (
	"context"

	"gorm.io/gorm"

	"github.com/nexus/nexus/api"
	"github.com/nexus/nexus/models/realm"
	"github.com/nexus/nexus/repo"
)

// ofParty selects the instances that a party owns or that have one of its members on their roster.
// Both the lookup and the enqueue use it, so a party can see whatever blocks it.
func ofParty(db *gorm.DB, world, sceneType string, party int64, members []int64) *gorm.DB {
	return withHosts(db).Where(`s.world = ? AND s.type = ?`, world, sceneType).Where(`s.id = ANY (ARRAY(
		SELECT scene_id FROM realm.scene_members WHERE character_id = ANY (CAST(? AS bigint[]))
		UNION ALL SELECT id FROM realm.scenes WHERE party_id = ? AND party_id <> 0))`, &members, party)
}

// ListPartyInstances lists the usable instances of a party or of any of its members, newest first.
func (d *Directory) ListPartyInstances(ctx context.Context, r *api.ListPartyInstancesRequest) (*api.Scenes, error) {
	if err := check(api.CheckLabel("world", r.World), api.CheckLabel("type", r.Type), atLeast("party", r.Party, 0),
		atMost("members", len(r.Members), api.MaxPartySize)); err != nil {
		return nil, err
	}
	return repo.Read(ctx, d.db, func(db *gorm.DB) (*api.Scenes, error) {
		found, err := find(ofParty(db, r.World, r.Type, r.Party, roster(r.Members...)).Where(isUsable).Order("s.id DESC").Limit(api.MaxPageSize))
		return &api.Scenes{Scenes: found}, err
	})
}

// GetCharacterInstance finds the newest usable instance of a scene that a character opened.
func (d *Directory) GetCharacterInstance(ctx context.Context, r *api.GetCharacterInstanceRequest) (*api.Scene, error) {
	if err := check(labels(r), atLeast("character", r.Character, 1)); err != nil {
		return nil, err
	}
	held, err := d.ListPartyInstances(ctx, &api.ListPartyInstancesRequest{World: r.World, Type: r.Type, Members: []int64{r.Character}})
	if err != nil {
		return nil, err
	}
	for _, scene := range held.Scenes {
		if scene.Character == r.Character && scene.Name == r.Name {
			return scene, nil
		}
	}
	return nil, api.Refuse(api.Code_NOT_FOUND, "character", "character %d has no instance of %q", r.Character, r.Name)
}

// SetScenePrivacy hides an instance from ListJoinableInstances, or offers it. Ownership is checked under the row's lock.
func (d *Directory) SetScenePrivacy(ctx context.Context, r *api.SetScenePrivacyRequest) (*api.Scene, error) {
	return transact(ctx, d, func(tx repo.Tx) (*api.Scene, error) {
		scene, err := lock(tx, r.Scene)
		switch {
		case err != nil:
			return nil, err
		case scene.Party != r.Party:
			return nil, api.Refuse(api.Code_NOT_YOURS, "party", "scene %d does not belong to party %d", scene.Id, r.Party)
		case scene.Party == 0 && (scene.Character == 0 || scene.Character != r.Character):
			return nil, api.Refuse(api.Code_NOT_YOURS, "character", "scene %d was not opened by character %d", scene.Id, r.Character)
		}
		return update(tx, scene.Id, map[string]any{"private": r.Private})
	})
}

// LeaveInstance takes a character off an instance's roster. One that is not on it succeeds.
func (d *Directory) LeaveInstance(ctx context.Context, r *api.LeaveInstanceRequest) (*api.Scene, error) {
	if err := check(atLeast("character", r.Character, 1)); err != nil {
		return nil, err
	}
	return transact(ctx, d, func(tx repo.Tx) (*api.Scene, error) {
		if err := tx.Delete(&realm.SceneMember{}, `scene_id = ? AND character_id = ?`, r.Scene, r.Character).Error; err != nil {
			return nil, err
		}
		return get(tx.DB, r.Scene)
	})
}
