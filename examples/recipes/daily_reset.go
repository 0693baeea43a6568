package recipes

import (
	"github.com/nexus/nexus/api"
	"github.com/nexus/nexus/client"
)

// Dailies is what a character has done on one day.
type Dailies struct{ Day, Quests int }

// DailyLog is the component that holds them.
var DailyLog = client.Component[Dailies]{Name: "dailies", Version: 1}

// StartDay resets a character, once for each day. Each host calls it for its own players at midnight and at every login,
// which covers those that a DailyReset finds online.
func StartDay(character *client.Claim, day int) error {
	return DailyLog.Update(character.Components, func(log *Dailies) {
		if log.Day < day {
			*log = Dailies{Day: day}
		}
	})
}

// A DailyReset starts the day for every offline character, a page at a time. After a crash, run it again.
type DailyReset struct {
	host    *client.Host
	day     int
	after   int64                           // the last key of the latest page, or 0 once the pages have run out
	waiting map[client.Ticket]*client.Claim // its unanswered requests, with the claim of each logout
}

// NewDailyReset begins one. Pass it every event until it is done.
func NewDailyReset(host *client.Host, day int) *DailyReset {
	return &DailyReset{host: host, day: day, waiting: map[client.Ticket]*client.Claim{host.WalkCharacters(nil): nil}}
}

// Done reports whether it has been through all characters.
func (r *DailyReset) Done() bool { return len(r.waiting) == 0 }

// Handle ignores the events of other requests. After an error, which is about one character or page, the rest goes on.
func (r *DailyReset) Handle(event client.Event) (err error) {
	ticket := client.TicketOf(event)
	claim, ours := r.waiting[ticket]
	if !ours {
		return nil
	}
	delete(r.waiting, ticket)
	switch e := event.(type) {
	case client.LookedUp:
		r.after = 0
		for _, character := range e.Summaries {
			if r.after = character.Key; character.Host == 0 {
				r.waiting[r.host.ClaimToEdit(character.Key)] = nil
			}
		}
	case client.Claimed:
		err = StartDay(e.Claim, r.day)
		r.waiting[e.Claim.LogOut()] = e.Claim
	case client.Refused:
		if claim != nil && claim.Held() { // A refused logout would keep the player out.
			r.waiting[claim.Abandon()] = nil
		}
		// With these codes the character has logged in, or been deleted, since the page was read.
		if code := e.Refusal.Code; code != api.Code_CLAIMED && code != api.Code_RESERVED && code != api.Code_NOT_FOUND {
			err = e.Refusal
		}
	}
	if r.Done() && r.after != 0 {
		r.waiting[r.host.WalkCharacters(&api.WalkCharactersRequest{After: r.after})] = nil
		r.after = 0
	}
	return err
}
