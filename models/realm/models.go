// Package realm holds the GORM models of the realm schema.
//
// Unsigned integers are stored as bigint. A field tagged default:null stores its zero value as NULL.
package realm

import "gorm.io/gorm/schema"

// Models lists every model of the schema.
func Models() []schema.Tabler {
	return []schema.Tabler{
		Counter{}, ClockReading{}, Host{}, Notice{}, Key{}, Receipt{}, Item{}, Component{}, World{},
		Message{}, Subscription{},
		Character{}, SkillGroup{}, Pet{}, AbilityBar{}, Unlock{},
		Order{},
		IndexEntry{}, IndexRange{}, IndexChange{}, DroppedIndex{},
		Guild{}, GuildMember{}, Plot{}, Parcel{}, LedgerEntry{}, Grant{}, Point{}, ComponentPut{}, Import{},
		Scene{}, SceneMember{}, Cursor{}, StagedSave{}, LapsedClaim{},
	}
}
