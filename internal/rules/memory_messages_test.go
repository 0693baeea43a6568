package rules_test

import (
	"slices"

	"github.com/nexus/nexus/internal/rules"
)

func (m *memory) readAudiences(f *rules.Facts) {
	supply(&f.Whereabouts, from(m.Keys))
	supply(&f.Topics, from(m.Topics))
	supply(&f.GuildHosts, func(guild int64) (hosts []int64) {
		for _, member := range m.membersOf(guild) {
			if key := m.Keys[member]; key.HostID == 0 && key.ReservedFor != 0 && key.ReservedUntil.After(m.now) {
				hosts = append(hosts, key.ReservedFor)
			} else if !key.ForEdit {
				hosts = append(hosts, key.HostID)
			}
		}
		return hosts
	})
	supply(&f.Subscribers, func(topic string) (hosts []int64) {
		for host, topics := range m.Topics {
			if slices.Contains(topics, topic) {
				hosts = append(hosts, host)
			}
		}
		slices.Sort(hosts)
		return hosts
	})
}

func (m *memory) commitMessages(w *rules.Workspace) {
	m.Messages = append(m.Messages, w.Messages...)
	for _, change := range w.TopicChanges {
		topics := slices.DeleteFunc(slices.Clone(m.Topics[change.HostID]), func(topic string) bool { return topic == change.Topic })
		if !change.Leave {
			topics = append(topics, change.Topic)
		}
		m.Topics[change.HostID] = topics
	}
}
