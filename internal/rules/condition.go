package rules

import (
	"cmp"
	"slices"

	"github.com/nexus/nexus/api"
	"github.com/nexus/nexus/models/realm"
)

var conditionRules = []rule{
	ruleFor((*Workspace).putComponent, func(w *Workspace, put *api.PutComponent) {
		if w.Entries.want(KeyMap{put.Key, &api.ComponentMap}); put.Condition() != 0 {
			w.Revisions.want(KeyComponent{put.Key, put.Name})
		}
	}),
	ruleFor((*Workspace).requireComponent, func(w *Workspace, r *api.RequireComponent) { w.Revisions.want(KeyComponent{r.Key, r.Name}) }),
	ruleFor((*Workspace).requireMember, func(w *Workspace, r *api.RequireMember) { w.Members.want(r.Character) }),
}

// A KeyComponent names one component of one key.
type KeyComponent struct {
	Key  int64
	Name string
}

func (w *Workspace) putComponent(put *api.PutComponent) *api.Refusal {
	if refusal := w.checkParty(put.Key); refusal != nil {
		return refusal.In("key")
	}
	of := KeyComponent{put.Key, put.Name}
	if refusal := w.checkRevision(of, put.Condition()); refusal != nil {
		return refusal
	}
	// A host that puts what its claim has already is about to sell the same unlock, or pay the same reward, again.
	if w.Key(put.Key).HostID != 0 && w.revision(of) == api.RevisionOf(put.Component) {
		return api.RefuseKey(api.Code_CONDITION_FAILED, put.Key, "would leave %q of the claimed key %d as it is", put.Name, put.Key).In("component")
	}
	if w.Key(put.Key).Kind == realm.KindCharacter {
		w.Puts = append(w.Puts, of)
	}
	if put.Component == nil {
		return w.writeParts(put.Key, nil, &api.Removed{Components: []string{put.Name}})
	}
	return w.writeParts(put.Key, &api.Data{Components: map[string]*api.Component{put.Name: put.Component}}, nil)
}

// requireComponent refuses a key that another host has claimed, since what is stored of it may be out of date.
func (w *Workspace) requireComponent(require *api.RequireComponent) *api.Refusal {
	if refusal := w.checkParty(require.Key); refusal != nil {
		return refusal.In("key")
	}
	return w.checkRevision(KeyComponent{require.Key, require.Name}, require.Revision)
}

func (w *Workspace) checkRevision(of KeyComponent, wanted int64) *api.Refusal {
	if wanted == 0 {
		return nil
	}
	how := "has changed since it was read"
	switch found := w.revision(of); {
	case found == wanted:
		return nil
	case found == api.Absent:
		how = "does not exist"
	case wanted == api.Absent:
		how = "exists already"
	}
	return api.RefuseKey(api.Code_CONDITION_FAILED, of.Key, "the component %q of key %d %s", of.Name, of.Key, how).In("revision")
}

// revision returns that of a locked key's component. It searches the log, so that saves need keep no account of revisions.
func (w *Workspace) revision(of KeyComponent) int64 {
	for _, change := range slices.Backward(w.PartChanges) {
		if change.Key != of.Key {
			continue
		}
		if slices.Contains(change.Removed.GetComponents(), of.Name) {
			return api.Absent
		}
		if component, put := change.Data.GetComponents()[of.Name]; put {
			return w.hash(cmp.Or(component, &api.Component{}))
		}
	}
	return cmp.Or(w.Revisions.get(of), api.Absent)
}

// hash reads a large component once, however many moves ask about it.
func (w *Workspace) hash(component *api.Component) int64 {
	if w.hashed == nil {
		w.hashed = map[*api.Component]int64{}
	}
	if w.hashed[component] == 0 {
		w.hashed[component] = api.RevisionOf(component)
	}
	return w.hashed[component]
}

// requireMember holds the guild's lock and the character's, one of which every change of membership needs.
func (w *Workspace) requireMember(require *api.RequireMember) *api.Refusal {
	if refusal := w.checkMember(require.Guild, require.Character); refusal != nil {
		return refusal
	}
	if rank := w.membership(require.Character).Rank; len(require.Ranks) > 0 && !slices.Contains(require.Ranks, rank) {
		return api.RefuseKey(api.Code_WRONG_RANK, require.Character, "character %d has the rank %q", require.Character, rank).In("ranks")
	}
	return nil
}
