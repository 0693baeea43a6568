package api

import "cmp"

func (r *CreatePlotRequest) appendKeys(keys []int64) []int64 { return append(keys, r.GetOwner()) }

func (r *CreatePlotRequest) validate() *Refusal {
	return cmp.Or(CheckLabel("address", r.Address), id("owner", r.Owner))
}

func (r *GivePlotRequest) appendKeys(keys []int64) []int64 {
	return append(keys, r.GetPlot(), r.GetFrom(), r.GetTo())
}

func (r *GivePlotRequest) validate() *Refusal {
	return cmp.Or(id("plot", r.Plot), id("from", r.From), id("to", r.To))
}

func (r *DeletePlotRequest) appendKeys(keys []int64) []int64 { return append(keys, r.GetPlot()) }

func (r *DeletePlotRequest) validate() *Refusal {
	return id("plot", r.Plot)
}

func (r *ListPlotsRequest) appendKeys(keys []int64) []int64 { return append(keys, r.GetOwner()) }

func (r *ListPlotsRequest) validate() *Refusal {
	if r.Owner != 0 && r.Address != "" {
		return Refuse(Code_INVALID, "address", "cannot be set beside owner")
	}
	return cmp.Or(optionalLabel("address", r.Address), pageSize(r.Limit))
}
