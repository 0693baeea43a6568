package client

import (
	"context"

	"connectrpc.com/connect/v2"

	"github.com/nexus/nexus/api"
)

// idBlock is as large as it can be: ids cost nothing, and a reserve has to outlast an outage.
const idBlock = api.MaxIDBlock

type idPool struct {
	blocks    queue[*api.IdBlock]
	refilling bool
	starved   []*operation // they carry an item that has no id yet
}

func takeIDs(ctx context.Context, c *connect.Client) (*api.IdBlock, error) {
	return api.NewHostServiceClient(c).TakeIds(ctx, &api.TakeIdsRequest{Count: idBlock})
}

// nextID returns 0 if there is none left.
func (h *Host) nextID() (id int64) {
	blocks := &h.ids.blocks
	if blocks.len() > 0 {
		block := blocks.first()
		id = block.First
		block.First++
		if block.Count--; block.Count == 0 {
			blocks.pop()
		}
	}
	if blocks.len() == 0 || blocks.last().Count < idBlock/2 {
		h.refillIDs()
	}
	return id
}

func (h *Host) refillIDs() {
	if h.ids.refilling || h.alive.Err() != nil {
		return
	}
	h.ids.refilling = true
	session := h.id
	h.background.Go(func() {
		block, err := call(h.alive, h.nodes, takeIDs, always)
		if err != nil && !sleep(h.alive, h.options.Timeout) {
			return
		}
		h.inbox.run(func() {
			h.ids.refilling = false
			if err == nil && h.id == session {
				h.addIDs(block)
			} else {
				h.refillIDs()
			}
		})
	})
}

func (h *Host) addIDs(block *api.IdBlock) {
	h.ids.blocks.push(block)
	starved := h.ids.starved
	h.ids.starved = nil
	for _, op := range starved {
		h.start(op)
	}
}
