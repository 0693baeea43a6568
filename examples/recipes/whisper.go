package recipes

import (
	"github.com/nexus/nexus/api"
	"github.com/nexus/nexus/client"
)

// Whispers lets players speak to each other by name, on any host. Hand it every event.
type Whispers struct {
	Host *client.Host
	// Heard and NotHeard are for the game to tell its players.
	Heard    func(to *client.Claim, from int64, text string)
	NotHeard func(from int64, name string, why api.Code)

	waiting []whisper // the first is being looked up. Look-ups can overtake each other, so they take turns.
	lookUp  client.Ticket
	sent    map[client.Ticket]whisper
}

type whisper struct {
	from       int64
	name, text string
}

// Whisper sends text to the character with this name.
func (w *Whispers) Whisper(from *client.Claim, name, text string) {
	if w.waiting = append(w.waiting, whisper{from.Key(), name, text}); len(w.waiting) == 1 {
		w.lookUp = w.Host.LookUp([]string{name})
	}
}

// Handle takes the events that are about whispers, and ignores the others.
func (w *Whispers) Handle(event client.Event) {
	ticket := client.TicketOf(event)
	if e, ok := event.(client.Received); ok && e.Claim != nil {
		w.Heard(e.Claim, e.From, string(e.Data))
	} else if len(w.waiting) > 0 && ticket == w.lookUp {
		w.send(event)
	} else if sent, ok := w.sent[ticket]; ok {
		delete(w.sent, ticket)
		if e, ok := event.(client.Refused); ok {
			w.NotHeard(sent.from, sent.name, e.Refusal.Code)
		}
	}
}

func (w *Whispers) send(lookedUp client.Event) {
	first := w.waiting[0]
	if w.waiting = w.waiting[1:]; len(w.waiting) > 0 {
		w.lookUp = w.Host.LookUp([]string{w.waiting[0].name})
	}
	found, _ := lookedUp.(client.LookedUp)
	if len(found.Summaries) == 0 {
		w.NotHeard(first.from, first.name, api.Code_NOT_FOUND)
		return
	}
	if w.sent == nil {
		w.sent = map[client.Ticket]whisper{}
	}
	w.sent[w.Host.SendMessage(client.Message{To: found.Summaries[0].Key, From: first.from, Data: []byte(first.text)})] = first
}
