package api

import "cmp"

// Validate checks the request's values.
func (r *GetDefinitionRequest) Validate() *Refusal {
	return cmp.Or(CheckLabel("kind", r.Kind), CheckLabel("id", r.Id))
}

// Validate checks the request's values.
func (r *ListDefinitionsRequest) Validate() *Refusal {
	return cmp.Or(CheckLabel("kind", r.Kind), optionalLabel("after", r.After), pageSize(r.Limit))
}
