package client

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/proto"

	"github.com/nexus/nexus/api"
)

// An eventSummary is what scenarios say of an event.
type eventSummary struct {
	Event, Code, Reason string
	Topic, Text         string
	Ticket              uint64
	Key                 quoted
	Item, Parcel, Host  int64
}

type expectedEvent struct {
	eventSummary
	Then []step
}

func (p *player) summarize(event Event) (s eventSummary) {
	var c *Claim
	switch e := event.(type) {
	case Claimed:
		s.Event, c = "claimed", e.Claim
	case Saved:
		s.Event, c = "saved", e.Claim
	case Released:
		s.Event, c = "released", e.Claim
	case Transferred:
		s.Event = "transferred"
	case Loaded:
		s.Event, s.Key = "loaded", quoted(e.Snapshot.Key)
	case Refused:
		s.Event, c, s.Code = "refused", e.Claim, codeOf(e.Refusal)
	case Lost:
		s.Event, c, s.Code = "lost", e.Claim, codeOf(e.Reason)
	case Unsaved:
		if s.Event, c = "unsaved", e.Claim; e.Item != nil {
			s.Item = e.Item.ID()
		}
	case Kicked:
		s.Event, c, s.Reason = "kicked", e.Claim, e.Reason
	case ParcelWaiting:
		s.Event, c, s.Parcel = "parcelWaiting", e.Claim, e.Parcel
	case Received:
		s.Event, c, s.Topic, s.Text = "received", e.Claim, e.Topic, string(e.Data)
	case Done:
		s.Event = "done"
	case Registered:
		s.Event, s.Host = "registered", e.Host
	case Unreachable:
		s.Event = "unreachable"
	case Reachable:
		s.Event = "reachable"
	default:
		s.Event = fmt.Sprintf("%T", event)
	}
	if c != nil {
		s.Key = quoted(c.Key())
	}
	for number, ticket := range p.tickets {
		if ticket == TicketOf(event) {
			s.Ticket = number
		}
	}
	return s
}

func (p *player) poll(s step) {
	var want, got []eventSummary
	for _, event := range s.Events {
		want = append(want, event.eventSummary)
	}
	for range max(s.Times, 1) {
		rounds := len(p.link.rounds)
		for event := range p.host.Poll() {
			require.Len(p, p.link.rounds, rounds, "a round is sent only after the events")
			got = append(got, p.summarize(event))
			if i := len(got) - 1; i < len(want) && got[i] == want[i] {
				for _, inner := range s.Events[i].Then {
					p.play(inner)
				}
			}
			if s.Breaks && len(got) == len(want) {
				break
			}
		}
	}
	require.Equal(p, want, sortNews(got))

	registrations, pulses := takeAll(&p.link.registrations), takeAll(&p.link.pulses)
	if s.Registers {
		require.Equal(p, []int64{p.hostID}, registrations)
	} else {
		require.Empty(p, registrations)
	}
	if s.Pulse.value == nil {
		require.Empty(p, pulses)
	} else {
		require.Len(p, pulses, 1)
		p.requireSame(s.Pulse.value, pulses[0])
		p.pulsing = pulses[0].Host
	}
	switch round := p.takeRound(); {
	case s.Round.value == nil:
		require.True(p, round == nil, "an unexpected round: %.2000v", round)
	case s.Round.value.Staged:
		require.True(p, round.GetStaged(), "the round is to be staged")
	default:
		require.NotNil(p, round, "a round is to be sent")
		p.requireRound(s.Round.value, round)
	}
}

// sortNews puts each run of events of one kind that have no ticket in the order of their keys.
func sortNews(events []eventSummary) []eventSummary {
	for start, end := 0, 0; start < len(events); start = max(end, start+1) {
		for end = start; end < len(events) && events[end].Ticket == 0 && events[end].Event == events[start].Event; {
			end++
		}
		slices.SortStableFunc(events[start:end], func(a, b eventSummary) int { return cmp.Compare(a.Key, b.Key) })
	}
	return events
}

// takeRound returns the round that has been sent, if any, once it has checked what holds for all rounds.
func (p *player) takeRound() *api.SyncRequest {
	rounds := takeAll(&p.link.rounds)
	if len(rounds) == 0 {
		return nil
	}
	require.True(p, len(rounds) == 1 && p.inFlight == nil, "two rounds are in flight")
	p.inFlight = rounds[0].CloneVT()
	require.Equal(p, p.hostID, p.inFlight.Host)
	require.Equal(p, p.cursor, string(p.inFlight.Cursor))
	return p.inFlight
}

// finishStaging replies to staged rounds until the last is in flight, and compares all of them as one.
func (p *player) finishStaging(s step) {
	pieces := map[int64][]*api.SaveRequest{}
	for round := p.inFlight; ; round = p.takeRound() {
		require.NotNil(p, round, "a staged round is to be followed by another")
		require.LessOrEqual(p, round.SizeVT(), s.MaxBytes)
		for _, save := range round.Saves {
			pieces[save.Key] = append(pieces[save.Key], save)
		}
		if !round.Staged {
			break
		}
		require.Empty(p, round.Requests, "a staged round has no requests")
		p.reply(&api.SyncResponse{})
		for event := range p.host.Poll() {
			p.Fatalf("nothing has committed, yet there is the event %v", p.summarize(event))
		}
	}
	whole := &api.SyncRequest{Requests: p.inFlight.Requests, WantIds: p.inFlight.WantIds}
	for _, saves := range pieces {
		whole.Saves = append(whole.Saves, api.Join(saves))
	}
	p.requireRound(s.Round.value, whole)
}

// requireRound leaves aside what each client may choose: the numbers of tickets, and orders that mean nothing.
func (p *player) requireRound(want, got *api.SyncRequest) {
	got = got.CloneVT()
	got.Host, got.Cursor = 0, nil
	for i, request := range got.Requests[:min(len(got.Requests), len(want.Requests))] {
		number := want.Requests[i].Ticket
		if _, known := p.wireTickets[number]; !known {
			require.NotZero(p, request.Ticket)
			require.NotContains(p, slices.Collect(maps.Values(p.wireTickets)), request.Ticket, "a ticket is used twice")
			p.wireTickets[number] = request.Ticket
		}
		require.Equal(p, p.wireTickets[number], request.Ticket, "a request keeps its ticket")
		request.Ticket = number
	}
	slices.SortFunc(got.Saves, func(a, b *api.SaveRequest) int { return cmp.Compare(a.Key, b.Key) })
	for _, save := range got.Saves {
		if save.Data.SizeVT() == 0 {
			save.Data = nil
		} else {
			sortItems(save.Data)
		}
		if save.Removed.SizeVT() == 0 {
			save.Removed = nil
		} else {
			slices.Sort(save.Removed.Items)
			slices.Sort(save.Removed.Components)
			slices.Sort(save.Removed.Pets)
		}
	}
	p.requireSame(want, got)
}

func sortItems(data *api.Data) {
	slices.SortFunc(data.Items, func(a, b *api.Item) int { return cmp.Compare(a.Id, b.Id) })
}

func (p *player) requireSame(want, got proto.Message) {
	if !proto.Equal(want, got) {
		p.Fatalf("\nwant %.2000v\n got %.2000v", want, got)
	}
}
