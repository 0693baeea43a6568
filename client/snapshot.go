package client

import "github.com/nexus/nexus/api"

// A claim keeps a shadow of each thing that can be dirty: its value in the last snapshot, and the
// version in which that value last changed. A snapshot carries whatever changed after the base.
// So confirming a version is one assignment, and what is changed back before that stays dirty.

// A stamp is one snapshot in the taking.
type stamp struct {
	version, base, maybeStored int64
	carried                    int
}

// carries reports whether the snapshot must carry what last changed in this version.
func (s *stamp) carries(changed int64) bool {
	if changed <= s.base {
		return false
	}
	s.carried++
	return true
}

// neverStored reports whether a name that first appeared in this version is surely not in the
// database. Removing it is then left unsaid, since the name may be what was refused.
func (s *stamp) neverStored(born int64) bool { return born > s.maybeStored }

// A changeSet is the messages of one save, allocated together.
type changeSet struct {
	save    api.SaveRequest
	data    api.Data
	state   api.State
	removed api.Removed
}

// snapshot shares nothing with the live state, so it can be sent while the game plays on.
func (c *Claim) snapshot() (save *api.SaveRequest, dirty bool) {
	c.version++
	s := &stamp{version: c.version, base: c.base, maybeStored: c.maybeStored}
	set := &changeSet{}
	c.diffFields(s, set)
	set.data.Items, set.removed.Items = c.Items.diff(s)

	save = &set.save
	save.Key, save.Host, save.Epoch, save.Version, save.Base = c.key, c.session, c.epoch, c.version, c.base
	save.Data = &set.data
	if set.removed.SizeVT() > 0 {
		save.Removed = &set.removed
	}
	return save, s.carried > 0
}

func (c *Claim) diffFields(s *stamp, set *changeSet) {
	// Only a character's state is ever stored, so another key's that was set by mistake has nothing to clear.
	if c.state.diff(s, c.State, set); s.carried > 0 && (c.State != nil || c.isCharacter()) {
		set.data.State = &set.state
	}
	set.data.Currencies = c.diffBalances(s)
	set.data.Components, set.removed.Components = c.components.diff(s, c.Components)
}
