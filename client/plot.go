package client

import "github.com/nexus/nexus/api"

// CreatePlot makes a plot for a character or a guild. The answer is [Created].
func (h *Host) CreatePlot(address string, owner int64) Ticket {
	request := &api.CreatePlotRequest{Operation: newOperationID(), Address: address, Owner: owner}
	return h.submit(&api.Request{Request: &api.Request_CreatePlot{CreatePlot: request}})
}

// GivePlot hands a plot over with all that stands on it. The answer is [Done].
func (h *Host) GivePlot(plot, from, to int64) Ticket {
	request := &api.GivePlotRequest{Operation: newOperationID(), Plot: plot, From: from, To: to}
	return h.submit(&api.Request{Request: &api.Request_GivePlot{GivePlot: request}})
}

// DeletePlot ends a plot, and sends what stood on it to its owner. The answer is [Done].
func (h *Host) DeletePlot(plot int64) Ticket {
	request := &api.DeletePlotRequest{Operation: newOperationID(), Plot: plot}
	return h.submit(&api.Request{Request: &api.Request_DeletePlot{DeletePlot: request}})
}

// ListPlots finds plots by owner or by address. The answer is [Listed].
func (h *Host) ListPlots(query *api.ListPlotsRequest) Ticket {
	return h.submit(&api.Request{Request: &api.Request_ListPlots{ListPlots: orEmpty(query.CloneVT())}})
}
