package api

import "cmp"

func keyPage(after int64, limit int32) *Refusal {
	return cmp.Or(natural("after", after), pageSize(limit))
}

// Validate refuses a bad page.
func (r *WalkCharactersRequest) Validate() *Refusal { return keyPage(r.After, r.Limit) }

// Validate refuses a bad page.
func (r *ListOnlineRequest) Validate() *Refusal { return keyPage(r.After, r.Limit) }

// Validate refuses a bad page.
func (r *ListLiveHostsRequest) Validate() *Refusal { return keyPage(r.After, r.Limit) }

// Validate refuses a bad guild or page.
func (r *ListRosterRequest) Validate() *Refusal {
	return cmp.Or(id("guild", r.Guild), keyPage(r.After, r.Limit))
}

// Validate refuses a request with both a name and a key, or neither.
func (r *FindGuildRequest) Validate() *Refusal {
	switch {
	case r.Name == "":
		return id("key", r.Key)
	case r.Key != 0:
		return Refuse(Code_INVALID, "name", "cannot be set beside key")
	}
	return CheckText("name", r.Name, 4*MaxLabelSize)
}

// Validate refuses a bad prefix or page.
func (r *ListWorldKeysRequest) Validate() *Refusal {
	return cmp.Or(optionalLabel("prefix", r.Prefix), optionalLabel("after", r.After), pageSize(r.Limit))
}
