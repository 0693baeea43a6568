package api

import (
	"cmp"
	"slices"
)

// MessageOrder stands in for a key, to keep one host's requests that carry messages in order.
const MessageOrder int64 = -1

// CarriesMessages reports whether the request is a message, or a transfer that has one.
func (r *Request) CarriesMessages() bool {
	return r.GetSendMessage() != nil || slices.ContainsFunc(r.GetTransfer().GetMoves(), func(move *Move) bool { return move.GetMessage() != nil })
}

// A message names no key, so that it neither waits for its recipient nor holds it up.
func (*Message) appendKeys(keys []int64) []int64 { return keys }

func (m *Message) validate() *Refusal {
	if (m.GetTo() == 0) == (m.GetTopic() == "") {
		return Refuse(Code_INVALID, "to", "or topic must be set, and not both")
	}
	return cmp.Or(natural("to", m.To), optionalLabel("topic", m.Topic), natural("from", m.From), blob("data", m.Data, MaxMessageSize))
}

func (*SendMessageRequest) appendKeys(keys []int64) []int64 { return keys }

func (r *SendMessageRequest) validate() *Refusal { return r.Message.validate().In("message") }

func (*SubscribeRequest) appendKeys(keys []int64) []int64 { return keys }

func (r *SubscribeRequest) validate() *Refusal {
	return cmp.Or(id("host", r.Host), CheckLabel("topic", r.Topic))
}

// CheckSeenMessages refuses a list of seen messages that is longer than any pulse's reply.
func CheckSeenMessages(ids []int64) *Refusal {
	if len(ids) > MaxDeliveries {
		return tooLarge("seen_messages", MaxDeliveries, "entries")
	}
	return nil
}
