package scenes

import (
	"google.golang.org/protobuf/types/known/timestamppb"
	"gorm.io/gorm"

	"github.com/nexus/nexus/api"
	"github.com/nexus/nexus/models/realm"
)

// Conditions on a view. Statuses are literals so that every plan may use the partial indexes.
const (
	isLapsed      = `(s.host_id <> 0 AND (h.lapses_at > statement_timestamp()) IS NOT TRUE)`
	isLive        = `s.status <> 'FAILED'`
	isUsable      = isLive + ` AND NOT ` + isLapsed
	isOutstanding = `s.status IN ('PENDING', 'LOADING')`
)

const viewColumns = `s.*, coalesce(h.name, '') AS host_name, coalesce(h.address, '') AS address, ` + isLapsed + ` AS host_lapsed,
	h.ended IS FALSE AS host_may_return`

// A view is a scene together with what is known of its host.
type view struct {
	realm.Scene
	HostName   string
	Address    string
	HostLapsed bool
	// HostMayReturn is false once the host has ended or been forgotten.
	HostMayReturn bool
}

// withHosts starts a query in which scenes are called s, and their hosts h.
func withHosts(db *gorm.DB) *gorm.DB {
	return db.Table("realm.scenes AS s").Joins(`LEFT JOIN realm.hosts AS h ON h.id = s.host_id`)
}

// find runs a query that began with withHosts.
func find(query *gorm.DB) ([]*api.Scene, error) {
	var views []view
	err := query.Select(viewColumns).Find(&views).Error
	scenes := make([]*api.Scene, len(views))
	for i, view := range views {
		scenes[i] = view.message()
	}
	return scenes, err
}

func get(db *gorm.DB, id int64) (*api.Scene, error) {
	found, err := find(withHosts(db).Where(`s.id = ?`, id))
	if err != nil {
		return nil, err
	}
	if len(found) == 0 {
		return nil, api.Refuse(api.Code_NOT_FOUND, "scene", "there is no scene %d", id)
	}
	return found[0], nil
}

func (v view) message() *api.Scene {
	scene := &api.Scene{
		Id: v.ID, World: v.World, Name: v.Name, Type: v.Type,
		Status:    api.SceneStatus(api.SceneStatus_value[string(v.Status)]),
		Character: v.CharacterID, Party: v.PartyID, Difficulty: v.Difficulty, Private: v.Private,
		Host: v.HostID, HostName: v.HostName, HostLapsed: v.HostLapsed, Handle: v.Handle, Population: v.Population,
		CreatedAt: timestamppb.New(v.CreatedAt),
	}
	if v.Status == realm.SceneReady && !v.HostLapsed {
		scene.Address = v.Address
	}
	return scene
}
