package scenes

import (
	"context"
	"fmt"

	"gorm.io/gorm"

	"github.com/nexus/nexus/api"
	"github.com/nexus/nexus/models/realm"
	"github.com/nexus/nexus/repo"
)

// EnqueueScene asks for a scene to be loaded, whatever else exists.
func (d *Directory) EnqueueScene(ctx context.Context, r *api.EnqueueSceneRequest) (*api.Scene, error) {
	if err := check(labels(r), atLeast("character", r.Character, 0)); err != nil {
		return nil, err
	}
	return once(ctx, d, r, func(tx repo.Tx) (*api.Scene, error) {
		return insert(tx, r, realm.Scene{CharacterID: r.Character}, roster(r.Character))
	})
}

// EnqueueSceneUnderLimit asks for a scene unless enough loads of it are under way. Ready copies do not
// count: that one is running says nothing of whether another is needed.
func (d *Directory) EnqueueSceneUnderLimit(ctx context.Context, r *api.EnqueueSceneUnderLimitRequest) (*api.Scene, error) {
	if err := check(labels(r)); err != nil {
		return nil, err
	}
	return once(ctx, d, r, func(tx repo.Tx) (*api.Scene, error) {
		if err := lockSubjects(tx, fmt.Sprintf("loads of %q %q %q", r.World, r.Name, r.Type)); err != nil {
			return nil, err
		}
		loads := withHosts(tx.DB).Where(`s.world = ? AND s.name = ? AND s.type = ?`, r.World, r.Name, r.Type).Where(isOutstanding)
		full, err := d.makeRoom(tx, loads, int(max(r.MaxOutstanding, 1)))
		if err != nil {
			return nil, err
		}
		if full != nil {
			return nil, api.Refuse(api.Code_SCENE_LIMIT, "max_outstanding", "loads of %q already under way: %d", r.Name, len(full))
		}
		return insert(tx, r, realm.Scene{}, nil)
	})
}

// EnqueuePartyScene asks for an instance unless ListPartyInstances shows one, of any dungeon.
func (d *Directory) EnqueuePartyScene(ctx context.Context, r *api.EnqueuePartySceneRequest) (*api.Scene, error) {
	if err := check(labels(r), atLeast("character", r.Character, 1), atLeast("party", r.Party, 0),
		atLeast("difficulty", r.Difficulty, 0), atMost("members", len(r.Members), api.MaxPartySize)); err != nil {
		return nil, err
	}
	members := roster(append([]int64{r.Character}, r.Members...)...)
	return once(ctx, d, r, func(tx repo.Tx) (*api.Scene, error) {
		if len(r.Members) > 0 {
			if err := d.requireNoInstance(tx, r, members); err != nil {
				return nil, err
			}
		}
		return insert(tx, r, realm.Scene{CharacterID: r.Character, PartyID: r.Party, Difficulty: r.Difficulty, Private: r.Private}, members)
	})
}

func (d *Directory) requireNoInstance(tx repo.Tx, r *api.EnqueuePartySceneRequest, members []int64) error {
	var subjects []string
	for _, member := range members {
		subjects = append(subjects, fmt.Sprint("instances of character ", member))
	}
	if r.Party != 0 {
		subjects = append(subjects, fmt.Sprint("instances of party ", r.Party))
	}
	if err := lockSubjects(tx, subjects...); err != nil {
		return err
	}
	held, err := d.makeRoom(tx, ofParty(tx.DB, r.World, r.Type, r.Party, members).Where(isLive), 1)
	if held != nil {
		return api.Refuse(api.Code_PARTY_HAS_INSTANCE, "members", "the party already has scene %d, a copy of %q", held[0].Id, held[0].Name)
	}
	return err
}

// lockSubjects waits for every other transaction that named one of the subjects, so that the next
// statement sees what they inserted. A check inside the INSERT would see only what was there before.
func lockSubjects(tx repo.Tx, subjects ...string) error {
	return tx.Exec(`SELECT pg_advisory_xact_lock(turn) FROM (
		SELECT hashtextextended(subject, 0) AS turn FROM unnest(CAST(? AS text[])) AS subject ORDER BY turn) AS sorted`, &subjects).Error
}

// makeRoom returns the usable scenes among existing if they reach the limit. Otherwise there is room
// for one more, and it fails those of lapsed hosts, which could come back into use and put the count over.
func (d *Directory) makeRoom(tx repo.Tx, existing *gorm.DB, limit int) (full []*api.Scene, err error) {
	var found []view
	if err := existing.Select(viewColumns).Order("s.id DESC").Find(&found).Error; err != nil {
		return nil, err
	}
	var usable []*api.Scene
	var lapsed []int64
	for _, scene := range found {
		switch {
		case !scene.HostLapsed:
			usable = append(usable, scene.message())
		case !scene.HostMayReturn || d.trustsLapses():
			lapsed = append(lapsed, scene.ID)
		}
	}
	switch {
	case len(usable) >= limit:
		return usable, nil
	case len(found) < limit:
		return nil, nil
	case len(found)-len(lapsed) >= limit:
		return nil, ErrSettling
	}
	return nil, tx.Model(&realm.Scene{}).Where(`id = ANY (CAST(? AS bigint[]))`, &lapsed).Update("status", realm.SceneFailed).Error
}

func insert(tx repo.Tx, of sceneRequest, scene realm.Scene, members []int64) (*api.Scene, error) {
	scene.World, scene.Name, scene.Type, scene.Status = of.GetWorld(), of.GetName(), of.GetType(), realm.ScenePending
	if err := tx.Create(&scene).Error; err != nil {
		return nil, err
	}
	rows := make([]realm.SceneMember, len(members))
	for i, member := range members {
		rows[i] = realm.SceneMember{CharacterID: member, SceneID: scene.ID}
	}
	if len(rows) > 0 {
		if err := tx.Create(rows).Error; err != nil {
			return nil, err
		}
	}
	return view{Scene: scene}.message(), nil
}
