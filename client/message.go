package client

import (
	"maps"
	"slices"

	"github.com/nexus/nexus/api"
)

// A Message is bytes for other hosts, or for this one. Set one of To and Topic.
type Message struct {
	// To is a character, for the host that plays it, or a guild, for each host that plays a member.
	To int64
	// Topic is for each host that subscribes to it.
	Topic string
	// From is the character who speaks, if any.
	From int64
	Data []byte
}

// Received is a message for this host.
type Received struct {
	Message
	// Claim is set if it is to a character.
	Claim *Claim
}

func (Received) ticket() Ticket { return Ticket{} }

func (m Message) wire() *api.Message {
	return &api.Message{To: m.To, Topic: m.Topic, From: m.From, Data: slices.Clone(m.Data)}
}

// SendMessage sends a message, which arrives as [Received]. The answer is [Done], or for a character
// that no host plays a refusal as OFFLINE. It waits behind this host's earlier messages, and holds up nothing but later ones.
func (h *Host) SendMessage(message Message) Ticket {
	op := &operation{request: &api.Request{Request: &api.Request_SendMessage{SendMessage: &api.SendMessageRequest{Message: message.wire()}}}}
	op.keys = []int64{api.MessageOrder}
	if h.post.unanswered++; !h.admit(op) {
		return Ticket{op}
	}
	if len(message.Data) > api.MaxMessageSize {
		h.refuse(op, api.Refuse(api.Code_TOO_LARGE, "message.data", "is over the limit of %d bytes", api.MaxMessageSize))
	} else if h.post.unanswered > max(h.options.MaxPending/4, 1) { // The rest is kept for logins and trades.
		h.refuse(op, api.Refuse(api.Code_TOO_FAST, "", "%d messages are unanswered", h.post.unanswered-1))
	} else {
		h.enqueue(op)
	}
	return Ticket{op}
}

// Tell sends a message if the transfer commits. One that reaches no host is listed in [Transferred], and fails nothing.
func Tell(message Message) Move {
	return Move{wire: &api.Move{Move: &api.Move_Message{Message: message.wire()}}}
}

// Subscribe has the host get a topic's messages, also after it has registered anew. The answer is [Done].
func (h *Host) Subscribe(topic string) Ticket {
	return h.changeTopic(&api.SubscribeRequest{Topic: topic})
}

// Unsubscribe leaves a topic. The answer is [Done]. What was sent before that may still arrive.
func (h *Host) Unsubscribe(topic string) Ticket {
	return h.changeTopic(&api.SubscribeRequest{Topic: topic, Leave: true})
}

func (h *Host) changeTopic(request *api.SubscribeRequest) Ticket {
	op := &operation{request: api.NewRequest(request), keys: []int64{api.MessageOrder}}
	if h.admit(op) {
		h.enqueue(op)
	}
	return Ticket{op}
}

// post is what a host keeps for messages.
type post struct {
	topics     map[string]bool
	unanswered int             // calls of SendMessage
	seen       []*api.Delivery // those that the pulse in flight lists
}

func (p *post) changed(request *api.SubscribeRequest) {
	if p.topics = orEmptyMap(p.topics); request.Leave {
		delete(p.topics, request.Topic)
	} else {
		p.topics[request.Topic] = true
	}
}

// seenBy returns the messages to a character that the game has, and that nexus may not yet know it to have.
func (p *post) seenBy(character int64) (ids []int64) {
	for _, delivery := range p.seen {
		if delivery.Message.GetTo() == character {
			ids = append(ids, delivery.Id)
		}
	}
	return ids
}

// subscribeAgain gives a new registration the topics of the last, ahead of all that waits.
func (h *Host) subscribeAgain() {
	waiting := h.queue
	h.queue, h.post.seen = nil, nil
	for _, topic := range slices.Sorted(maps.Keys(h.post.topics)) {
		h.pending++
		h.enqueue(&operation{request: api.NewRequest(&api.SubscribeRequest{Topic: topic}), keys: []int64{api.MessageOrder}, silent: true})
	}
	h.queue = append(h.queue, waiting...)
}

// receiveMessages hands the game those that it can take, and returns their ids. The others come again, here or at the character's next host.
func (h *Host) receiveMessages(deliveries []*api.Delivery) (seen []int64) {
	h.post.seen = nil
	for _, delivery := range deliveries {
		m := orEmpty(delivery.Message)
		event := Received{Message: Message{To: m.To, Topic: m.Topic, From: m.From, Data: m.Data}}
		if delivery.Epoch != 0 {
			if event.Claim = h.Claimed(m.To); event.Claim == nil || event.Claim.epoch != delivery.Epoch || event.Claim.leaving > 0 {
				continue
			}
		}
		h.emit(event)
		h.post.seen, seen = append(h.post.seen, delivery), append(seen, delivery.Id)
	}
	return seen
}
