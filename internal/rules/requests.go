package rules

import (
	"reflect"
	"slices"

	"github.com/google/uuid"

	"github.com/nexus/nexus/api"
)

// A rule decides one kind of request or move. Each file lists its own.
type rule struct {
	payload reflect.Type
	// prefetch names the facts that decide is likely to need, so that a whole batch reads them at once.
	// It only saves round trips: decide reads whatever it still lacks. The request's keys need no naming.
	prefetch func(*Workspace, api.Payload)
	// decide changes the workspace, or refuses. It may leave changes behind if it refuses, since Try undoes them.
	decide func(*Workspace, api.Payload) *api.Refusal
}

// ruleFor makes a rule.
func ruleFor[B api.Payload](decide func(*Workspace, B) *api.Refusal, prefetch func(*Workspace, B)) rule {
	return rule{
		payload:  reflect.TypeFor[B](),
		decide:   func(w *Workspace, payload api.Payload) *api.Refusal { return decide(w, payload.(B)) },
		prefetch: func(w *Workspace, payload api.Payload) { prefetch(w, payload.(B)) },
	}
}

var rulesByPayload = map[reflect.Type]rule{}

// The map is filled here because transfers look up their moves in it, which its initializer could not allow.
func init() {
	for _, r := range slices.Concat(claimRules, worldRules, messageRules, transferRules, conditionRules, itemRules, indexRules, stackRules, parcelRules, marketRules, letterRules, characterRules, guildRules, plotRules) {
		rulesByPayload[r.payload] = r
	}
}

func ruleOf(payload api.Payload) rule { return rulesByPayload[reflect.TypeOf(payload)] }

// Decide applies a valid request that is not a read. The ledger files its moves under the operation.
// Call it inside Try, unless a refusal is to end the whole transaction.
func (w *Workspace) Decide(operation uuid.UUID, request *api.Request) (*api.Answer, *api.Refusal) {
	w.Begin(operation)
	w.answer = &api.Answer{}
	payload := request.Payload()
	return w.answer, ruleOf(payload).decide(w, payload)
}

// Prefetch reads what a batch is likely to need in at most two round trips: first what the requests name,
// and then what follows from that. All of a request's keys are locked before anything of theirs is read.
func (w *Workspace) Prefetch(requests []*api.Request, hosts ...int64) {
	for _, host := range hosts {
		w.Hosts.want(host)
	}
	for _, request := range requests {
		if request.GetSave() == nil && request.GetCreateCharacter() == nil { // wantSave names a save's key, and a create does not lock its account
			for _, key := range request.Keys() {
				w.Keys.want(key)
			}
		}
		payload := request.Payload()
		ruleOf(payload).prefetch(w, payload)
	}
	w.fetch()
	for _, request := range requests {
		for _, save := range request.Saves() {
			w.wantPlacesOf(save)
		}
	}
	for _, more := range w.afterPrefetch {
		more()
	}
	if w.afterPrefetch = nil; w.wanting {
		w.fetch()
	}
}

// then leaves part of a prefetch until the facts that have been named so far are in.
func (w *Workspace) then(prefetch func()) { w.afterPrefetch = append(w.afterPrefetch, prefetch) }
