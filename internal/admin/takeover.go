package admin

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"time"

	"github.com/nexus/nexus/api"
	adminapi "github.com/nexus/nexus/api/admin"
	"github.com/nexus/nexus/internal/rules"
	"github.com/nexus/nexus/models/ops/action"
	"github.com/nexus/nexus/models/realm"
	"github.com/nexus/nexus/repo"
)

const (
	// DefaultWait is how long a command waits for a kicked character to log out: three heartbeats of a host, by default.
	DefaultWait = 15 * time.Second
	maxWait     = 5 * time.Minute

	takeoverInterval = 100 * time.Millisecond
)

var errHeld = errors.New("a host holds the character")

// KickCharacter tells a character's host to log it out. With a takeover it also waits for that.
func (c *Commands) KickCharacter(ctx context.Context, r *adminapi.KickCharacterRequest) (*adminapi.CharacterSummary, error) {
	return c.changeCharacter(ctx, action.KickCharacter, r.Character, false, func(a *attempt) error {
		reason := cmp.Or(r.Reason, "kicked by an operator")
		if refusal := api.CheckText("reason", reason, api.MaxTextSize); refusal != nil {
			return refusal
		}
		if r.Takeover == nil {
			return c.kick(ctx, a, reason)
		}
		return c.takeOver(ctx, a, r.Takeover, reason, func(repo.Tx, *rules.Workspace) error { return nil })
	})
}

func (c *Commands) kick(ctx context.Context, a *attempt, reason string) error {
	a.Details["reason"] = reason
	return c.commitDecision(ctx, a, func(_ repo.Tx, w *rules.Workspace) error {
		w.Kick(a.KeyID, reason)
		return nil
	})
}

// takeOver commits work on a character that no host holds. One that is held is kicked, so that
// its host saves it and lets go. Before each kick the whole of work is run and rolled back,
// so nobody is kicked for a change that would then be refused.
func (c *Commands) takeOver(ctx context.Context, a *attempt, how *adminapi.Takeover, reason string, work decision) error {
	wait := DefaultWait
	if how.GetWait() != nil {
		wait = how.Wait.AsDuration()
	}
	if wait < 0 || wait > maxWait {
		return api.Refuse(api.Code_INVALID, "takeover.wait", "must be from 0 to %s", maxWait)
	}
	var epoch, kicked int64
	asked := maps.Clone(a.Details)
	for deadline := time.Now().Add(wait); ; {
		late := !time.Now().Before(deadline)
		err := c.commitDecision(ctx, a, func(tx repo.Tx, w *rules.Workspace) error {
			refusal := w.FindFree(a.KeyID, realm.KindCharacter)
			if refusal == nil {
				return work(tx, w)
			}
			if refusal.Code != api.Code_CLAIMED {
				return refusal.In("character")
			}
			forced := late && how.GetForce()
			if epoch = w.Key(a.KeyID).Epoch; epoch == kicked && !forced {
				return errHeld // at once, since the host's last save needs this lock
			}
			w.Evict(a.KeyID, reason)
			if err := work(tx, w); err != nil || !forced {
				return cmp.Or(err, errHeld)
			}
			a.Details["forced"] = "true"
			return nil
		})
		if !errors.Is(err, errHeld) {
			return err
		}
		a.Details = maps.Clone(asked) // What work has noted was rolled back.
		if epoch != kicked {          // A player who logs straight back in is kicked again.
			step := *a
			step.Action, step.Details = action.KickCharacter.Name, map[string]string{"for": a.Action}
			if err := c.kick(ctx, &step, reason); err != nil {
				return err
			}
			kicked = epoch
		}
		if late {
			return api.RefuseKey(api.Code_CLAIMED, a.KeyID,
				"the character was kicked, but its host has not let go in %s: wait longer, or force it and lose what is unsaved", wait)
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(takeoverInterval):
		}
	}
}
