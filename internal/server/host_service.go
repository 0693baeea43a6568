package server

import (
	"cmp"
	"context"

	"google.golang.org/protobuf/types/known/durationpb"

	"github.com/nexus/nexus/api"
)

type hostService struct{ *Server }

func (s hostService) RegisterHost(ctx context.Context, request *api.RegisterHostRequest) (*api.RegisterHostResponse, error) {
	ids, err := s.TakeIds(ctx, &api.TakeIdsRequest{})
	if err != nil {
		return nil, err
	}
	host, err := s.hosts.Register(ctx, request.Name, request.Address)
	return &api.RegisterHostResponse{Host: host, Lease: durationpb.New(s.config.Hosts.Lease), Ids: ids}, err
}

func (s hostService) Pulse(ctx context.Context, request *api.PulseRequest) (*api.PulseResponse, error) {
	notices, err := s.hosts.Pulse(ctx, request)
	return &api.PulseResponse{Notices: notices, Lease: durationpb.New(s.config.Hosts.Lease)}, err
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
