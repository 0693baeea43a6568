package server

import (
	"context"
	"errors"

	"connectrpc.com/connect/v2"

	"github.com/nexus/nexus/api"
	"github.com/nexus/nexus/repo/realm"
	"github.com/nexus/nexus/writebehind"
)

// stateService sends each plain call down the same path as a request of the stream.
type stateService struct{ *Server }

func (s *Server) prepare(request *api.Request) (realm.Work, *api.Refusal) {
	work, refusal := s.state.Prepare(request)
	if refusal != nil {
		s.metrics.answered(kindOf(work), refusal)
	}
	return work, refusal
}

func (s stateService) call(ctx context.Context, request *api.Request) (*api.Answer, error) {
	work, refusal := s.prepare(request)
	if refusal != nil {
		return nil, refusal
	}
	answered := make(chan *api.Answer, 1)
	ticket, err := s.submit(work, work.Keys(), func(answer *api.Answer) { answered <- answer })
	if errors.Is(err, writebehind.ErrFull) {
		return nil, connect.Errorf(connect.CodeResourceExhausted, "%v: send it again later", err)
	} else if err != nil {
		return nil, connect.Errorf(connect.CodeUnavailable, "%v: send it again later", err)
	}
	select {
	case answer := <-answered:
		return answer, answer.Refusal.Err()
	case <-ctx.Done():
		s.queue.Cancel(ticket)
		return nil, ctx.Err()
	}
}

func (s stateService) Save(ctx context.Context, r *api.SaveRequest) (*api.Answer, error) {
	return s.call(ctx, &api.Request{Request: &api.Request_Save{Save: r}})
}

func (s stateService) Load(ctx context.Context, r *api.LoadRequest) (*api.Answer, error) {
	return s.call(ctx, &api.Request{Request: &api.Request_Load{Load: r}})
}

func (s stateService) Claim(ctx context.Context, r *api.ClaimRequest) (*api.Answer, error) {
	return s.call(ctx, &api.Request{Request: &api.Request_Claim{Claim: r}})
}

func (s stateService) Release(ctx context.Context, r *api.ReleaseRequest) (*api.Answer, error) {
	return s.call(ctx, &api.Request{Request: &api.Request_Release{Release: r}})
}

func (s stateService) Transfer(ctx context.Context, r *api.TransferRequest) (*api.Answer, error) {
	return s.call(ctx, &api.Request{Request: &api.Request_Transfer{Transfer: r}})
}

func (s stateService) CreateCharacter(ctx context.Context, r *api.CreateCharacterRequest) (*api.Answer, error) {
	return s.call(ctx, &api.Request{Request: &api.Request_CreateCharacter{CreateCharacter: r}})
}

func (s stateService) RenameCharacter(ctx context.Context, r *api.RenameCharacterRequest) (*api.Answer, error) {
	return s.call(ctx, &api.Request{Request: &api.Request_RenameCharacter{RenameCharacter: r}})
}

func (s stateService) DeleteCharacter(ctx context.Context, r *api.DeleteCharacterRequest) (*api.Answer, error) {
	return s.call(ctx, &api.Request{Request: &api.Request_DeleteCharacter{DeleteCharacter: r}})
}

func (s stateService) ListCharacters(ctx context.Context, r *api.ListCharactersRequest) (*api.Answer, error) {
	return s.call(ctx, &api.Request{Request: &api.Request_ListCharacters{ListCharacters: r}})
}

func (s stateService) CreateGuild(ctx context.Context, r *api.CreateGuildRequest) (*api.Answer, error) {
	return s.call(ctx, &api.Request{Request: &api.Request_CreateGuild{CreateGuild: r}})
}

func (s stateService) JoinGuild(ctx context.Context, r *api.JoinGuildRequest) (*api.Answer, error) {
	return s.call(ctx, &api.Request{Request: &api.Request_JoinGuild{JoinGuild: r}})
}

func (s stateService) SetRank(ctx context.Context, r *api.SetRankRequest) (*api.Answer, error) {
	return s.call(ctx, &api.Request{Request: &api.Request_SetRank{SetRank: r}})
}

func (s stateService) LeaveGuild(ctx context.Context, r *api.LeaveGuildRequest) (*api.Answer, error) {
	return s.call(ctx, &api.Request{Request: &api.Request_LeaveGuild{LeaveGuild: r}})
}

func (s stateService) DisbandGuild(ctx context.Context, r *api.DisbandGuildRequest) (*api.Answer, error) {
	return s.call(ctx, &api.Request{Request: &api.Request_DisbandGuild{DisbandGuild: r}})
}

func (s stateService) CreatePlot(ctx context.Context, r *api.CreatePlotRequest) (*api.Answer, error) {
	return s.call(ctx, &api.Request{Request: &api.Request_CreatePlot{CreatePlot: r}})
}

func (s stateService) GivePlot(ctx context.Context, r *api.GivePlotRequest) (*api.Answer, error) {
	return s.call(ctx, &api.Request{Request: &api.Request_GivePlot{GivePlot: r}})
}

func (s stateService) DeletePlot(ctx context.Context, r *api.DeletePlotRequest) (*api.Answer, error) {
	return s.call(ctx, &api.Request{Request: &api.Request_DeletePlot{DeletePlot: r}})
}

func (s stateService) ListPlots(ctx context.Context, r *api.ListPlotsRequest) (*api.Answer, error) {
	return s.call(ctx, &api.Request{Request: &api.Request_ListPlots{ListPlots: r}})
}

func (s stateService) ListParcels(ctx context.Context, r *api.ListParcelsRequest) (*api.Answer, error) {
	return s.call(ctx, &api.Request{Request: &api.Request_ListParcels{ListParcels: r}})
}

func (s stateService) Purchase(ctx context.Context, r *api.PurchaseRequest) (*api.Answer, error) {
	return s.shop.Purchase(ctx, r)
}
