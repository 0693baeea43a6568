package api

import "cmp"

// Validate refuses a look-up that is too large.
func (r *LookUpRequest) Validate() *Refusal {
	return cmp.Or(
		list("names", r.Names, MaxPageSize, func(name string) *Refusal { return CheckText("", name, 4*MaxLabelSize) }),
		list("keys", r.Keys, MaxPageSize, func(key int64) *Refusal { return id("", key) }))
}
