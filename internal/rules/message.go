package rules

import (
	"slices"

	"github.com/nexus/nexus/api"
	"github.com/nexus/nexus/models/realm"
)

var messageRules = []rule{
	ruleFor(func(w *Workspace, r *api.SendMessageRequest) *api.Refusal {
		return w.sendMessage(r.Message).In("message")
	}, func(w *Workspace, r *api.SendMessageRequest) { w.wantAudience(r.Message) }),
	// A trade does not fail because nobody is there to hear of it, or because players chat too much.
	ruleFor(func(w *Workspace, m *api.Message) *api.Refusal {
		copies := len(w.Messages)
		if missed := w.sendMessage(m); (missed != nil || len(w.Messages) == copies) && w.answer != nil {
			w.answer.Undelivered = append(w.answer.Undelivered, int32(w.transfer.move))
		}
		return nil
	}, (*Workspace).wantAudience),
	ruleFor((*Workspace).subscribe, func(w *Workspace, r *api.SubscribeRequest) {
		w.Hosts.want(r.Host)
		w.Topics.want(r.Host)
		w.Subscribers.want(r.Topic)
	}),
}

// A Meter bounds messages.
type Meter interface {
	// Charge counts the copies of a message against its sender's rate, unless they would pass it.
	Charge(copies, size int) bool
	// IsFull reports whether too many messages wait for a host.
	IsFull(host int64) bool
}

// A Departure says what becomes of the messages that wait for a character whose claim has ended.
type Departure struct {
	Character int64
	Next      int64   // the host that they follow it to, or 0 to drop them
	Seen      []int64 // those that are dropped either way
}

// A TopicChange is a host's subscribing or leaving.
type TopicChange struct {
	realm.Subscription
	Leave bool
}

func (w *Workspace) wantAudience(m *api.Message) {
	if m.Topic != "" {
		w.Subscribers.want(m.Topic)
	} else {
		w.Whereabouts.want(m.To)
	}
	w.then(func() {
		if key := w.glimpse(m.To); key != nil && key.Kind == realm.KindGuild {
			w.GuildHosts.want(m.To)
			return
		}
		hosts, _ := w.audience(m)
		for _, host := range hosts {
			w.Hosts.want(host)
		}
	})
}

// glimpse returns a key's row without locking it, so another transaction may be changing it.
func (w *Workspace) glimpse(id int64) *realm.Key {
	if id == 0 {
		return nil
	}
	if c := w.Keys.cells[id]; c != nil && (c.now != nil || c.changed) {
		return c.now
	}
	return w.Whereabouts.get(id)
}

// homeOf returns the host that plays a character or is being handed it, or 0.
func (w *Workspace) homeOf(key *realm.Key) int64 {
	if key.ForEdit {
		return 0
	}
	if key.HostID == 0 && key.ReservedFor != 0 && w.stillReserved(key) {
		return key.ReservedFor
	}
	return key.HostID
}

// audience returns the hosts that a message is for, live or not, and the kind of key that it is to.
func (w *Workspace) audience(m *api.Message) ([]int64, realm.Kind) {
	switch key := w.glimpse(m.To); {
	case key == nil && m.Topic != "":
		return w.Subscribers.get(m.Topic), ""
	case key == nil:
		return nil, ""
	case key.Kind == realm.KindGuild:
		hosts := slices.Clone(w.GuildHosts.get(m.To))
		// Those who have joined or logged in during this transaction are not in what was read.
		newcomers := slices.Concat(w.Members.changed, w.arrived)
		for _, id := range newcomers {
			w.Members.want(id)
		}
		for _, id := range newcomers {
			if member, key := w.Members.get(id), w.glimpse(id); member != nil && member.GuildID == m.To && key != nil {
				hosts = append(hosts, w.homeOf(key))
			}
		}
		slices.Sort(hosts)
		return slices.Compact(hosts), key.Kind
	default:
		return []int64{w.homeOf(key)}, key.Kind
	}
}

// sendMessage leaves a copy for each host that can take one. A refusal has changed nothing.
func (w *Workspace) sendMessage(m *api.Message) *api.Refusal {
	row := realm.Message{SenderID: m.From, Topic: m.Topic, Data: m.Data}
	audience, kind := w.audience(m)
	switch {
	case kind == realm.KindCharacter:
		row.CharacterID = m.To
	case kind == realm.KindGuild:
		row.GuildID = m.To
	case m.Topic == "":
		return api.RefuseKey(api.Code_NOT_FOUND, m.To, "there is no character or guild %d", m.To).In("to")
	}
	for _, host := range audience {
		w.Hosts.want(host)
	}
	hosts := slices.DeleteFunc(slices.Clone(audience), func(host int64) bool { return !w.isLive(host) })
	if row.CharacterID != 0 && len(hosts) == 0 {
		return api.RefuseKey(api.Code_OFFLINE, m.To, "character %d is offline", m.To).In("to")
	}
	if w.Meter != nil {
		if hosts = slices.DeleteFunc(hosts, w.Meter.IsFull); row.CharacterID != 0 && len(hosts) == 0 {
			return api.RefuseKey(api.Code_BACKLOG_FULL, m.To, "too many messages wait for the host of character %d", m.To).In("to")
		}
		if !w.Meter.Charge(len(hosts), len(m.Data)) {
			return api.Refuse(api.Code_TOO_FAST, "", "the sender is over its limit of %d messages a second", api.MaxMessageRate)
		}
	}
	for _, row.HostID = range hosts {
		w.Messages = append(w.Messages, new(row))
	}
	return nil
}

func (w *Workspace) subscribe(r *api.SubscribeRequest) *api.Refusal {
	if w.ended(r.Host) {
		return api.HostEnded()
	}
	if refusal := w.checkCaller(r.Host); refusal != nil {
		return refusal
	}
	topics, subscribers := without(w.Topics.get(r.Host), r.Topic), without(w.Subscribers.get(r.Topic), r.Host)
	if !r.Leave {
		if len(topics) >= api.MaxTopics {
			return api.Refuse(api.Code_TOO_LARGE, "topic", "would pass the limit of %d topics of one host", api.MaxTopics)
		}
		topics, subscribers = append(topics, r.Topic), append(subscribers, r.Host)
	}
	w.Topics.set(r.Host, topics)
	w.Subscribers.set(r.Topic, subscribers)
	w.TopicChanges = append(w.TopicChanges, TopicChange{realm.Subscription{HostID: r.Host, Topic: r.Topic}, r.Leave})
	return nil
}

// without returns a copy of a list, less one value.
func without[T comparable](all []T, unwanted T) []T {
	return slices.DeleteFunc(slices.Clone(all), func(value T) bool { return value == unwanted })
}

// depart is called as a claim ends. Only a handoff says what its host has seen, so only then can the rest go on and arrive once.
func (w *Workspace) depart(key *realm.Key, next int64, seen []int64) {
	if key.Kind == realm.KindCharacter {
		w.Departures = append(w.Departures, Departure{key.ID, next, seen})
	}
}
