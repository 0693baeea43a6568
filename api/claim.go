package api

import (
	"cmp"
	"slices"
)

// Target returns the key to load.
func (r *LoadRequest) Target() int64 { return keyOrWorld(r.GetKey(), r.GetWorld()) }

func (r *LoadRequest) appendKeys(keys []int64) []int64 { return append(keys, r.Target()) }

func (r *LoadRequest) validate() *Refusal { return checkKeyOrWorld(r.Key, r.World) }

func (s *SaveRequest) appendKeys(keys []int64) []int64 { return append(keys, s.GetKey()) }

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

// Target returns the key to claim.
func (c *ClaimRequest) Target() int64 {
	return cmp.Or(VaultKey(c.GetVault()), keyOrWorld(c.GetKey(), c.GetWorld()))
}

func (c *ClaimRequest) appendKeys(keys []int64) []int64 { return append(keys, c.Target()) }

func (c *ClaimRequest) validate() *Refusal {
	switch {
	case c.ForEdit && (c.World != "" || c.Vault != 0):
		return Refuse(Code_INVALID, "for_edit", "is only for a character")
	case c.Vault != 0 && (c.Key != 0 || c.World != ""):
		return Refuse(Code_INVALID, "vault", "cannot be set beside key or world")
	case c.Vault != 0 && !IsAccount(c.Vault):
		return Refuse(Code_INVALID, "vault", "must be an account")
	case c.Vault != 0:
		return id("host", c.Host)
	}
	return cmp.Or(id("host", c.Host), checkKeyOrWorld(c.Key, c.World))
}

func (r *ReleaseRequest) appendKeys(keys []int64) []int64 { return append(keys, r.GetSave().GetKey()) }

func (r *ReleaseRequest) validate() *Refusal {
	check := r.Save.validateClaim
	if r.Save.GetVersion() != 0 || !r.Save.IsEmpty() {
		check = r.Save.validate
	}
	return cmp.Or(check().In("save"), natural("reserve_for", r.ReserveFor), optionalDuration("reserve_time", r.ReserveTime), CheckSeenMessages(r.SeenMessages))
}
