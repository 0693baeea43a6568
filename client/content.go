package client

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"

	"connectrpc.com/connect/v2"

	"github.com/nexus/nexus/api"
)

type (
	// ContentChecked gives the version of the stored content, and of each of its kinds.
	ContentChecked struct {
		Ticket  Ticket
		Version string
		Kinds   []*api.ContentKind
	}
	// ContentFetched gives definitions that are all of one version.
	ContentFetched struct {
		Ticket  Ticket
		Content Content
	}
)

func (e ContentChecked) ticket() Ticket { return e.Ticket }
func (e ContentFetched) ticket() Ticket { return e.Ticket }

// Content is the game's own: any goroutine may use it.
type Content struct {
	Version string
	// Kinds holds each kind's definitions, in order of id.
	Kinds map[string][]*api.Definition
}

// Definitions decodes the JSON of one kind, by id. Decode a large kind off the game loop.
func Definitions[T any](content Content, kind string) (map[string]T, error) {
	all, fetched := content.Kinds[kind]
	if !fetched {
		return nil, fmt.Errorf("the fetched content has no kind %q", kind)
	}
	decoded := make(map[string]T, len(all))
	for _, definition := range all {
		var value T
		if err := json.Unmarshal([]byte(definition.Json), &value); err != nil {
			return nil, fmt.Errorf("decode %q of %s: %w", definition.Id, kind, err)
		}
		decoded[definition.Id] = value
	}
	return decoded, nil
}

// CheckContent asks for the content's version, to learn whether to fetch again. The answer is [ContentChecked].
func (h *Host) CheckContent() Ticket {
	return ask(h, contentVersion, func(t Ticket, stored *api.ContentVersion) Event {
		return ContentChecked{t, stored.Version, stored.Kinds}
	})
}

// FetchContent asks for all definitions of these kinds, or of every kind if none is named.
// The answer is [ContentFetched], or a refusal with NOT_FOUND for an unknown kind.
func (h *Host) FetchContent(kinds ...string) Ticket {
	kinds = slices.Clone(kinds)
	return askInSteps(h, h.network.callSlots, func() (Content, error) {
		for {
			// A load between two pages means starting over.
			if content, err := h.fetchContent(kinds); api.RefusalOf(err).GetCode() != api.Code_VERSION_CONFLICT {
				return content, err
			}
		}
	}, func(t Ticket, content Content) Event { return ContentFetched{t, content} })
}

func (h *Host) fetchContent(kinds []string) (Content, error) {
	stored, err := retry(h.network, contentVersion)
	if err != nil {
		return Content{}, err
	}
	if len(kinds) == 0 {
		for _, kind := range stored.Kinds {
			kinds = append(kinds, kind.Name)
		}
	} else if stored.Version == "" {
		return Content{}, api.Refuse(api.Code_NOT_FOUND, "kind", "no content is loaded")
	}
	content := Content{Version: stored.Version, Kinds: map[string][]*api.Definition{}}
	for _, kind := range kinds {
		if content.Kinds[kind], err = api.AllDefinitions(kind, stored.Version, h.listDefinitions); err != nil {
			return Content{}, err
		}
	}
	return content, nil
}

func (h *Host) listDefinitions(request *api.ListDefinitionsRequest) (*api.DefinitionPage, error) {
	return retry(h.network, func(ctx context.Context, c *connect.Client) (*api.DefinitionPage, error) {
		return api.NewContentServiceClient(c).ListDefinitions(ctx, request)
	})
}

func contentVersion(ctx context.Context, c *connect.Client) (*api.ContentVersion, error) {
	return api.NewContentServiceClient(c).GetContentVersion(ctx, &api.GetContentVersionRequest{})
}
