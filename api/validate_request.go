package api

import (
	"cmp"
	"slices"
)

// Validate checks all that can be checked without reading anything.
// The rules for character and guild names are configured, so they are checked apart.
func (r *Request) Validate() *Refusal {
	if r.SizeVT() > MaxRequestSize {
		return tooLarge("request", MaxRequestSize, "bytes")
	}
	if operation := r.Operation(); operation != nil && (operation.GetOperation() != "" || r.GetTransfer() != nil) {
		if _, refusal := ParseOperation(operation.GetOperation()); refusal != nil {
			return refusal
		}
	}
	switch r := r.Request.(type) {
	case *Request_Save:
		return r.Save.validate()
	case *Request_Load:
		return id("key", r.Load.Key)
	case *Request_Claim:
		return r.Claim.validate()
	case *Request_Release:
		return r.Release.validate()
	case *Request_Transfer:
		return r.Transfer.validate()
	case *Request_CreateCharacter:
		return cmp.Or(id("account", r.CreateCharacter.Account), optionalLabel("template", r.CreateCharacter.Template),
			r.CreateCharacter.Data.Validate().In("data"))
	case *Request_RenameCharacter:
		return id("character", r.RenameCharacter.Character)
	case *Request_DeleteCharacter:
		return id("character", r.DeleteCharacter.Character)
	case *Request_ListCharacters:
		return id("account", r.ListCharacters.Account)
	case *Request_CreateGuild:
		return cmp.Or(id("founder", r.CreateGuild.Founder), optionalLabel("rank", r.CreateGuild.Rank))
	case *Request_JoinGuild:
		return membership(r.JoinGuild.Guild, r.JoinGuild.Character, r.JoinGuild.Rank)
	case *Request_SetRank:
		return membership(r.SetRank.Guild, r.SetRank.Character, r.SetRank.Rank)
	case *Request_LeaveGuild:
		return membership(r.LeaveGuild.Guild, r.LeaveGuild.Character, "")
	case *Request_DisbandGuild:
		return cmp.Or(id("guild", r.DisbandGuild.Guild), id("heir", r.DisbandGuild.Heir))
	case *Request_CreatePlot:
		return cmp.Or(CheckLabel("address", r.CreatePlot.Address), id("owner", r.CreatePlot.Owner))
	case *Request_GivePlot:
		return cmp.Or(id("plot", r.GivePlot.Plot), id("from", r.GivePlot.From), id("to", r.GivePlot.To))
	case *Request_DeletePlot:
		return id("plot", r.DeletePlot.Plot)
	case *Request_ListPlots:
		if r.ListPlots.Owner != 0 && r.ListPlots.Address != "" {
			return Refuse(Code_INVALID, "address", "cannot be set beside owner")
		}
		return cmp.Or(optionalLabel("address", r.ListPlots.Address), pageSize(r.ListPlots.Limit))
	case *Request_ListParcels:
		if r.ListParcels.Recipient != 0 && r.ListParcels.Sender != 0 {
			return Refuse(Code_INVALID, "sender", "cannot be set beside recipient")
		}
		return cmp.Or(optionalLabel("label", r.ListParcels.Label), pageSize(r.ListParcels.Limit))
	}
	return Refuse(Code_INVALID, "request", "is empty, or of a kind that this nexus does not know")
}

func membership(guild, character int64, rank string) *Refusal {
	return cmp.Or(id("guild", guild), id("character", character), optionalLabel("rank", rank))
}

func pageSize(limit int32) *Refusal {
	if limit > MaxPageSize {
		return tooLarge("limit", MaxPageSize, "entries")
	}
	return natural("limit", int64(limit))
}

func (s *SaveRequest) validateClaim() *Refusal {
	return cmp.Or(id("key", s.GetKey()), id("host", s.GetHost()), id("epoch", s.GetEpoch()))
}

func (s *SaveRequest) validate() *Refusal {
	if refusal := s.validateClaim(); refusal != nil {
		return refusal
	}
	if s.Base >= s.Version && s.Version > 0 {
		return Refuse(Code_INVALID, "base", "must be below version")
	}
	if i := slices.IndexFunc(s.Data.GetItems(), func(item *Item) bool { return item.GetId() == 0 }); i >= 0 {
		return missing("id").At("data.items", i).About(s.Key)
	}
	return cmp.Or(positive("version", s.Version), natural("base", s.Base),
		s.Data.Validate().In("data"), s.Removed.validate().In("removed")).About(s.Key)
}

func (c *ClaimRequest) validate() *Refusal {
	switch {
	case c.World == "":
		return cmp.Or(id("host", c.Host), id("key", c.Key))
	case c.Key != 0:
		return Refuse(Code_INVALID, "world", "cannot be set beside key")
	}
	return cmp.Or(id("host", c.Host), CheckLabel("world", c.World))
}

func (r *ReleaseRequest) validate() *Refusal {
	check := r.Save.validateClaim
	if r.Save.GetVersion() != 0 || r.Save.GetData().SizeVT()+r.Save.GetRemoved().SizeVT() > 0 {
		check = r.Save.validate
	}
	return cmp.Or(check().In("save"), natural("reserve_for", r.ReserveFor), optionalDuration("reserve_time", r.ReserveTime))
}

func (t *TransferRequest) validate() *Refusal {
	switch {
	case len(t.Moves) == 0:
		return missing("moves")
	case len(t.Moves) > MaxMoves:
		return Refuse(Code_TOO_MANY_MOVES, "moves", "is over the limit of %d moves", MaxMoves)
	}
	if refusal := list("saves", t.Saves, 2*MaxMoves, (*SaveRequest).validate); refusal != nil {
		return refusal
	}
	for i, save := range t.Saves {
		if slices.ContainsFunc(t.Saves[:i], func(other *SaveRequest) bool { return other.Key == save.Key }) {
			return RefuseKey(Code_INVALID, save.Key, "is saved twice").In("key").At("saves", i)
		}
	}
	return list("moves", t.Moves, MaxMoves, (*Move).validate)
}
