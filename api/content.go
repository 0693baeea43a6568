package api

import "cmp"

// AllDefinitions pages through a kind. Every page is of the given version, or if that is empty of the
// first page's: a load meanwhile gives a refusal with VERSION_CONFLICT.
func AllDefinitions(kind, version string, list func(*ListDefinitionsRequest) (*DefinitionPage, error)) (all []*Definition, _ error) {
	for after := ""; ; {
		page, err := list(&ListDefinitionsRequest{Kind: kind, After: after, Limit: MaxPageSize, Version: version})
		if err != nil {
			return nil, err
		}
		all, after, version = append(all, page.Definitions...), page.Next, page.Version
		if after == "" {
			return all, nil
		}
	}
}

// Validate checks the request's values.
func (r *GetDefinitionRequest) Validate() *Refusal {
	return cmp.Or(CheckLabel("kind", r.Kind), CheckLabel("id", r.Id))
}

// Validate checks the request's values.
func (r *ListDefinitionsRequest) Validate() *Refusal {
	return cmp.Or(CheckLabel("kind", r.Kind), optionalLabel("after", r.After), pageSize(r.Limit))
}
