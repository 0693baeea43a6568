package server_test

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/nexus/nexus/api"
)

// A zone is a host that uses rounds. Its rig's single calls come from another host.
type zone struct {
	*rig
	host   int64
	cursor []byte
	ticket uint64
}

func (r *rig) zone() *zone {
	r.t.Helper()
	registered := must(r.hosts.RegisterHost(r.t.Context(), &api.RegisterHostRequest{Name: "zone", Rounds: true}))(r.t)
	return &zone{rig: r, host: registered.Host, cursor: registered.Cursor}
}

// round makes the next round, with the saves among the work as its saves. A request that has a ticket keeps it.
func (z *zone) round(work ...*api.Request) *api.SyncRequest {
	round := &api.SyncRequest{Host: z.host, Cursor: z.cursor}
	for _, request := range work {
		if save := request.GetSave(); save != nil {
			round.Saves = append(round.Saves, save)
			continue
		}
		if request.Ticket == 0 {
			z.ticket++
			request.Ticket = z.ticket
		}
		round.Requests = append(round.Requests, request)
	}
	return round
}

func (z *zone) try(round *api.SyncRequest) (*api.SyncResponse, error) {
	ctx, cancel := context.WithTimeout(z.t.Context(), time.Minute)
	defer cancel()
	reply, err := z.Sync(ctx, round)
	if err == nil {
		z.cursor = reply.Cursor
	}
	return reply, err
}

func (z *zone) sync(work ...*api.Request) *api.SyncResponse {
	z.t.Helper()
	return must(z.try(z.round(work...)))(z.t)
}

// finish sends rounds until all the work is done, and returns the requests' answers.
func (z *zone) finish(work ...*api.Request) (answers []*api.Answer) {
	z.t.Helper()
	for part := range slices.Chunk(work, api.MaxRoundRequests) {
		byTicket, tickets := map[uint64]*api.Answer{}, z.round(part...).Requests
		z.until(func() bool {
			reply, err := z.try(z.round(part...))
			if api.RefusalOf(err).GetCode() == api.Code_UNAVAILABLE {
				return false
			}
			require.NoError(z.t, err)
			for _, answer := range slices.Concat(reply.Unsaved, reply.Answers) {
				require.NoError(z.t, answer.Refusal.Err())
				byTicket[answer.Ticket] = answer
			}
			part = slices.DeleteFunc(slices.Clone(part), func(request *api.Request) bool {
				if save := request.GetSave(); save != nil {
					return !slices.ContainsFunc(reply.Unsaved, func(answer *api.Answer) bool { return answer.Key == save.Key })
				}
				return !byTicket[request.Ticket].Later
			})
			return len(part) == 0
		})
		for _, request := range tickets {
			answers = append(answers, byTicket[request.Ticket])
		}
	}
	return answers
}

// A held is a zone's claim.
type held struct{ key, epoch int64 }

func (z *zone) logIn(key int64) held {
	z.t.Helper()
	return held{key, z.finish(claiming(key))[0].Epoch}
}

func (z *zone) newPlayer(data *api.Data) held { return z.logIn(z.character(data)) }

func (h held) named() *api.SaveRequest { return &api.SaveRequest{Key: h.key, Epoch: h.epoch} }

func (h held) saving(data *api.Data) *api.Request {
	return api.NewRequest(&api.SaveRequest{Key: h.key, Epoch: h.epoch, Data: data})
}

func (h held) leaving() *api.Request { return api.NewRequest(&api.ReleaseRequest{Save: h.named()}) }

func (h held) moving(moves ...*api.Move) *api.Request {
	return api.NewRequest(&api.TransferRequest{Saves: []*api.SaveRequest{h.named()}, Moves: moves})
}

func claiming(key int64) *api.Request { return api.NewRequest(&api.ClaimRequest{Key: key}) }

func loading(key int64) *api.Request { return api.NewRequest(&api.LoadRequest{Key: key}) }

func moving(moves ...*api.Move) *api.Request {
	return api.NewRequest(&api.TransferRequest{Moves: moves})
}

// verdicts gives "done", "later" or the refusal's code for each answer.
func verdicts(answers []*api.Answer) (words []string) {
	for _, answer := range answers {
		switch {
		case answer.Refusal != nil:
			words = append(words, answer.Refusal.Code.String())
		case answer.Later:
			words = append(words, "later")
		default:
			words = append(words, "done")
		}
	}
	return words
}

// meanwhile starts a call, and returns a function that waits for its end.
func meanwhile[Request, Reply any](r *rig, call func(context.Context, Request) (Reply, error), request Request) func() (Reply, error) {
	result := sync.OnceValues(func() (Reply, error) { return call(r.t.Context(), request) })
	go result() //nolint:errcheck // it is kept for the caller
	return result
}

// queued waits until the node's queue has so many sets.
func (r *rig) queued(sets int) {
	r.t.Helper()
	r.until(func() bool { return r.metric("backlog_sets") == float64(sets) })
}
