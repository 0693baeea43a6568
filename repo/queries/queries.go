// Package queries answers what games, shops and websites ask about other players. It only reads.
package queries

import "github.com/nexus/nexus/repo"

// Service implements api.QueryServiceHandler.
type Service struct{ db *repo.DB }

// New returns the service for a realm.
func New(db *repo.DB) Service { return Service{db} }
