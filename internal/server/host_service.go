package server

import (
	"cmp"
	"context"

	"google.golang.org/protobuf/types/known/durationpb"

	"github.com/nexus/nexus/api"
)

type hostService struct{ *Server }

func (s hostService) RegisterHost(ctx context.Context, request *api.RegisterHostRequest) (_ *api.RegisterHostResponse, err error) {
	reply, wanted := &api.RegisterHostResponse{Lease: durationpb.New(s.config.Hosts.Lease)}, &api.TakeIdsRequest{}
	if request.Rounds { // Its ids come with replies, so they have to outlast an outage.
		wanted.Count = api.MaxIDBlock
	}
	if reply.Ids, err = s.TakeIds(ctx, wanted); err == nil {
		reply.Host, err = s.hosts.Register(ctx, request.Name, request.Address)
	}
	if err == nil && request.Rounds {
		reply.Cursor, err = s.store.StartRounds(ctx, reply.Host)
	}
	return reply, err
}

func (s hostService) Pulse(ctx context.Context, request *api.PulseRequest) (*api.PulseResponse, error) {
	if request.Wait && s.serving.Err() != nil {
		return nil, shuttingDown()
	}
	notices, err := s.hosts.Pulse(ctx, request)
	if err == nil {
		err = s.hosts.DropSeen(ctx, request.Host, request.SeenMessages)
	}
	var messages []*api.Delivery
	// A host that took none last time waits for the next look, or one that is leaving messages for later would spin.
	if err == nil && (len(request.SeenMessages) > 0 || len(notices) > 0 || !request.Wait) {
		messages, err = s.hosts.Messages(ctx, request.Host)
	}
	if err == nil && len(notices)+len(messages) == 0 && request.Wait {
		waiting, cancel := context.WithTimeout(ctx, s.config.Hosts.Lease/api.PulsesPerLease)
		defer cancel()
		defer context.AfterFunc(s.serving, cancel)()
		if s.news.await(waiting, request.Host) {
			if notices, err = s.hosts.Notices(ctx, request.Host); err == nil {
				messages, err = s.hosts.Messages(ctx, request.Host)
			}
		}
	}
	return &api.PulseResponse{Notices: notices, Messages: messages, Lease: durationpb.New(s.config.Hosts.Lease)}, err
}

func (s hostService) EndHost(ctx context.Context, request *api.EndHostRequest) (*api.EndHostResponse, error) {
	return &api.EndHostResponse{}, s.hosts.End(ctx, request.Host)
}

func (s hostService) TakeIds(ctx context.Context, request *api.TakeIdsRequest) (*api.IdBlock, error) { //nolint:revive // the name is generated
	count := cmp.Or(request.Count, int64(s.config.Persistence.IDBlockSize))
	if count < 1 || count > api.MaxIDBlock {
		return nil, api.Refuse(api.Code_INVALID, "count", "must be from 1 to %d", api.MaxIDBlock)
	}
	first, err := s.db.TakeIDs(ctx, count)
	return &api.IdBlock{First: first, Count: count}, err
}
