package client

import (
	"slices"

	"github.com/nexus/nexus/api"
)

// PutComponent writes a component, or removes it if that is nil. One that came from a load is stored only if nobody
// has changed it since, however the game has edited it. Otherwise the transfer is refused as CONDITION_FAILED.
//
// On a claim it takes effect when the answer is polled, so leave the live component alone until then. It is
// refused if it changes nothing, or if the component is no longer what it was at the call of [Host.Transfer].
func PutComponent(to Party, name string, component *api.Component) Move {
	holder := partyOf(to)
	move := &api.PutComponent{Key: holder.key, Name: name, Component: component.CloneVT()}
	return newMove(&api.Move{Move: &api.Move_PutComponent{PutComponent: move}}, stack{party: holder}, stack{})
}

// RequireComponent has the transfer refused as CONDITION_FAILED unless a component is still as it is in read: the
// party's components, from a claim or a load. If read lacks it, there must be none.
func RequireComponent(of Party, name string, read Components) Move {
	holder := partyOf(of)
	move := &api.RequireComponent{Key: holder.key, Name: name, Revision: read.revision(name)}
	return newMove(&api.Move{Move: &api.Move_RequireComponent{RequireComponent: move}}, stack{party: holder}, stack{})
}

// RequireMember has the transfer refused as NOT_A_MEMBER unless a character is in a guild, and
// as WRONG_RANK if ranks are given and it has none of them. Any host may have claimed either.
func RequireMember(guild, character Party, ranks ...string) Move {
	group, member := partyOf(guild), partyOf(character)
	move := &api.RequireMember{Guild: group.key, Character: member.key, Ranks: slices.Clone(ranks)}
	return newMove(&api.Move{Move: &api.Move_RequireMember{RequireMember: move}}, stack{party: group}, stack{party: member})
}

// revision returns the one that a component was loaded with, or else that of what it holds.
func (cs Components) revision(name string) int64 {
	if loaded := cs[name].GetRevision(); loaded > 0 {
		return loaded
	}
	return cs.hash(name)
}

func (cs Components) hash(name string) int64 {
	if component, ok := cs[name]; ok {
		return api.RevisionOf(orEmpty(component))
	}
	return api.Absent
}

// conditional makes a put on a claim depend on the live component, from which the game has just decided.
// So of two that are unanswered together, only one can commit.
func (h *Host) conditional(move *api.Move, earlier []*api.Move) *api.Move {
	put := move.GetPutComponent()
	c := h.Claimed(put.GetKey())
	// A copy of the live component may carry what that was set with, which is no condition.
	if c == nil || put.Revision != 0 || put.Condition() != 0 && put.Condition() != c.Components[put.Name].GetRevision() {
		return move
	}
	revision := c.Components.hash(put.Name)
	for _, move := range earlier {
		if other := move.GetPutComponent(); other.GetKey() == put.Key && other.Name == put.Name {
			revision = api.RevisionOf(other.Component)
		}
	}
	put = &api.PutComponent{Key: put.Key, Name: put.Name, Component: put.Component, Revision: revision} // The game may use its move again.
	return &api.Move{Move: &api.Move_PutComponent{PutComponent: put}}
}

// applyComponents lets a transfer's components replace the live ones, even those that the game has changed
// meanwhile. Saving such a change would wipe out the record of what was sold or paid.
func (c *Claim) applyComponents(effect *api.Effect) {
	var dropped *api.Data
	settle := func(name string, stored *api.Component) {
		if live := c.Components.hash(name); live != Components(c.saved.Components).hash(name) && live != api.RevisionOf(stored) {
			dropped = orEmpty(dropped)
			api.ComponentMap.Put(dropped, name, c.Components[name])
		}
		if stored == nil {
			delete(c.Components, name)
			delete(c.saved.Components, name)
			return
		}
		c.Components = orEmptyMap(c.Components)
		c.Components[name] = stored.CloneVT()
		api.ComponentMap.Put(c.saved, name, stored.CloneVT())
	}
	for name, component := range effect.Components {
		settle(name, orEmpty(component))
	}
	for _, name := range effect.RemovedComponents {
		settle(name, nil)
	}
	if dropped != nil {
		c.host.options.Log.Error("the game changed a component while a transfer was putting it: that change is not stored", "key", c.key)
		c.host.emit(Unsaved{Claim: c, Changes: dropped})
	}
}

// makeEditable lets the game set a component in snapshots that have none.
func makeEditable(snapshots ...*api.Snapshot) {
	for _, snapshot := range snapshots {
		if data := snapshot.GetData(); data != nil {
			data.Components = orEmptyMap(data.Components)
		}
	}
}
