package rules

import (
	"cmp"
	"slices"
	"time"

	"github.com/nexus/nexus/api"
	"github.com/nexus/nexus/models/realm"
)

var claimRules = []rule{
	ruleFor((*Workspace).Save, (*Workspace).wantSave),
	ruleFor((*Workspace).release, func(w *Workspace, r *api.ReleaseRequest) { w.wantSave(r.Save) }),
	ruleFor(func(w *Workspace, r *api.ClaimRequest) (refusal *api.Refusal) {
		w.answer.Key = r.Target()
		w.answer.Epoch, refusal = w.Claim(r)
		return refusal
	}, (*Workspace).wantClaim),
}

func (w *Workspace) wantClaim(claim *api.ClaimRequest) {
	w.Hosts.want(claim.Host)
	w.then(func() {
		if key := w.Keys.get(claim.Target()); key != nil && key.AccountID != 0 && !claim.ForEdit {
			w.Accounts.want(key.AccountID)
			w.Online.want(key.AccountID)
		}
	})
}

// Claim makes a host the only writer of a key, and returns the claim's epoch.
func (w *Workspace) Claim(claim *api.ClaimRequest) (epoch int64, refusal *api.Refusal) {
	if w.ended(claim.Host) {
		return 0, api.HostEnded()
	}
	if refusal := w.checkCaller(claim.Host); refusal != nil {
		return 0, refusal
	}
	id := claim.Target()
	if claim.World != "" && w.Key(id) == nil {
		w.createWorld(id, claim.World)
	}
	if refusal := w.openVault(id); refusal != nil {
		if claim.Vault == 0 {
			return 0, refusal.In("key")
		}
		return 0, refusal.In("vault")
	}
	kinds, heir := realm.Claimable, claim.Host
	if claim.ForEdit { // A character between two hosts is still playing, so no reservation is an edit's to take up.
		kinds, heir = []realm.Kind{realm.KindCharacter}, 0
	}
	if refusal := w.FindFree(id, kinds...); refusal != nil {
		return 0, refusal.In("key")
	}
	key := w.edit(id)
	if refusal := w.checkReservation(key, heir); refusal != nil {
		return 0, refusal
	}
	switch {
	case claim.ForEdit:
		if key.OnlineAt == nil && key.Epoch != 0 && !key.ForEdit { // Only the epoch that is being replaced tells it.
			key.OnlineAt = new(time.UnixMicro(key.Epoch))
		}
	case key.Kind == realm.KindCharacter:
		if refusal := w.bringOnline(key); refusal != nil {
			return 0, refusal.About(key.AccountID)
		}
		key.OnlineAt = new(w.Now)
		w.arrived = append(w.arrived, id)
	}
	if !claim.ForEdit || !key.ForEdit { // or a daily edit would save a point of every character every day
		w.noteSession(key)
	}
	key.ForEdit = claim.ForEdit
	// Starting from the clock keeps an epoch from repeating after a restore has rewound the row.
	key.HostID, key.Epoch = claim.Host, max(key.Epoch+1, w.Now.UnixMicro())
	key.Version, key.TransferVersion, key.ReservedFor, key.ReservedUntil = 0, 0, 0, nil
	return key.Epoch, nil
}

// checkReservation refuses a key that is being handed to any host but this one.
func (w *Workspace) checkReservation(key *realm.Key, host int64) *api.Refusal {
	if key.ReservedFor != 0 && key.ReservedFor != host && w.stillReserved(key) && !w.ended(key.ReservedFor) {
		return api.RefuseKey(api.Code_RESERVED, key.ID, "%s %d is being handed to another host", key.Kind, key.ID)
	}
	return nil
}

// stillReserved ignores a reservation that ends later than any can, since the clock was ahead when it was made.
func (w *Workspace) stillReserved(key *realm.Key) bool {
	left := key.ReservedUntil.Sub(w.Now)
	return 0 < left && left <= 2*w.options.Lease
}

// ended reports whether a host is gone for good.
func (w *Workspace) ended(id int64) bool {
	host := w.Host(id)
	return host == nil || host.Ended
}

// Host returns a host's row, or nil.
func (w *Workspace) Host(id int64) *realm.Host { return w.Hosts.get(id) }

// checkCaller keeps single calls from a host that uses rounds, since they would change its claims behind its back.
func (w *Workspace) checkCaller(id int64) *api.Refusal {
	if host := w.Host(id); host != nil && host.UsesRounds && !w.InRound {
		return api.Refuse(api.Code_FORBIDDEN, "host", "uses rounds, so only Sync can claim for it or write its claims")
	}
	return nil
}

// WasTaken reports whether a save's claim was taken from its host after a lapse. What the save would take from the key
// may since have gone to somebody else, so none of its host's other changes to goods can be trusted either.
func (w *Workspace) WasTaken(save *api.SaveRequest) bool {
	if w.CheckClaim(save.Key, save.Host, save.Epoch) == nil {
		return false
	}
	claim := realm.LapsedClaim{HostID: save.Host, KeyID: save.Key, Epoch: save.Epoch}
	return slices.Contains(w.LapsedClaims.get(save.Host), claim) ||
		slices.ContainsFunc(w.Lapsed, func(now *realm.LapsedClaim) bool { return *now == claim })
}

// bringOnline refuses a character whose account is barred, or is playing another.
func (w *Workspace) bringOnline(character *realm.Key) *api.Refusal {
	account := character.AccountID
	switch status := w.account(account); {
	case status == nil:
		return noAccount(account)
	case status.Barred != nil:
		return status.Barred.CloneVT() // another claim in the batch may need it too
	case !w.options.OneOnline:
		return nil
	}
	if other := w.Online.get(account); other != 0 && other != character.ID {
		if key := w.Key(other); key != nil && w.held(key) {
			return api.RefuseKey(api.Code_ACCOUNT_ONLINE, other, "account %d already has character %d online", account, other)
		}
	}
	character.OnlineAccount = account
	w.Online.set(account, character.ID)
	return nil
}

// CheckClaim refuses a claim that has ended.
func (w *Workspace) CheckClaim(id, host, epoch int64) *api.Refusal {
	if key := w.Key(id); key == nil || key.HostID != host || key.Epoch != epoch {
		return api.RefuseKey(api.Code_CLAIM_LOST, id, "this claim on key %d has ended", id)
	}
	return nil
}

// release makes a last save, if there is one, and ends the claim.
func (w *Workspace) release(release *api.ReleaseRequest) *api.Refusal {
	save := release.Save
	if refusal := cmp.Or(w.CheckClaim(save.Key, save.Host, save.Epoch), w.checkCaller(save.Host)); refusal != nil {
		return refusal
	}
	if !save.IsEmpty() {
		if _, refusal := w.applyNewer(save); refusal != nil {
			return refusal.In("save")
		}
	}
	key := w.endClaim(save.Key, w.Now)
	w.depart(key, release.ReserveFor, release.SeenMessages)
	if !key.ForEdit {
		w.noteSession(key)
	}
	if release.ReserveFor != 0 {
		if key.ForEdit {
			return api.Refuse(api.Code_INVALID, "reserve_for", "would keep the player out after an edit")
		}
		if w.Host(release.ReserveFor) == nil {
			return api.Refuse(api.Code_NOT_FOUND, "reserve_for", "there is no host %d", release.ReserveFor)
		}
		// No longer than a lease, so that a dead target keeps a player out no longer than a dead owner would.
		until := w.Now.Add(w.options.Lease)
		if release.ReserveTime != nil {
			until = w.Now.Add(min(release.ReserveTime.AsDuration(), w.options.Lease))
		}
		key.ReservedFor, key.ReservedUntil = release.ReserveFor, &until
	}
	return nil
}

// noteSession logs the end of a character's latest claim, so that a history point is saved for it.
func (w *Workspace) noteSession(key *realm.Key) {
	if key.Kind == realm.KindCharacter && key.Epoch != 0 {
		w.Sessions = append(w.Sessions, Session{key.ID, key.Epoch})
	}
}

// Kick asks the host of an existing key to release it, and reports whether it has one.
func (w *Workspace) Kick(id int64, reason string) bool {
	return w.notify(id, realm.Notice{Kind: api.NoticeKind_KICKED.String(), Reason: reason})
}

// Evict ends any claim on an existing key at once. What its owner has not saved is lost.
func (w *Workspace) Evict(id int64, reason string) {
	if w.notify(id, realm.Notice{Kind: api.NoticeKind_LOST.String(), Reason: reason}) {
		w.depart(w.endClaim(id, w.lastHeld(w.Key(id))), 0, nil)
	}
}

// held reports whether a live host claims the key. It ends a lapsed host's claim.
func (w *Workspace) held(key *realm.Key) bool {
	if key.HostID == 0 {
		return false
	}
	if w.isLive(key.HostID) {
		return true
	}
	if host := w.Host(key.HostID); host != nil && host.UsesRounds {
		w.Lapsed = append(w.Lapsed, &realm.LapsedClaim{HostID: host.ID, KeyID: key.ID, Epoch: key.Epoch})
	}
	w.Evict(key.ID, "its host stopped pulsing")
	return false
}

// isLive reports whether a host has neither ended nor lapsed.
func (w *Workspace) isLive(id int64) bool {
	host := w.Host(id)
	return host != nil && !host.Ended && (host.LapsesAt.After(w.Now) || !w.options.Steady || w.clockJumped())
}

// clockJumped reports whether the clock has leapt forward within the last lease, so that live hosts may look lapsed.
func (w *Workspace) clockJumped() bool {
	trusted := w.Counters.get(realm.TrustedUntil)
	return trusted != 0 && w.Now.UnixMilli() > trusted
}

// lastHeld returns when a claimed key's host was last live, or the zero time if it has been forgotten.
func (w *Workspace) lastHeld(key *realm.Key) time.Time {
	switch host := w.Host(key.HostID); {
	case host == nil:
		return time.Time{}
	case host.LapsesAt.Before(w.Now):
		return host.LapsesAt
	}
	return w.Now
}

func (w *Workspace) endClaim(id int64, at time.Time) *realm.Key {
	key := w.edit(id)
	if key.Kind == realm.KindCharacter && !key.ForEdit && at.After(*cmp.Or(key.OnlineAt, &time.Time{})) {
		key.OnlineAt = &at
	}
	if key.OnlineAccount != 0 {
		w.Online.assume(key.OnlineAccount, id)
		w.Online.set(key.OnlineAccount, 0)
	}
	key.HostID, key.OnlineAccount = 0, 0
	return key
}

// notify leaves news for the key's host, and reports whether it has one.
func (w *Workspace) notify(id int64, notice realm.Notice) bool {
	key := w.Key(id)
	if key == nil || key.HostID == 0 {
		return false
	}
	if host := w.Host(key.HostID); host != nil {
		notice.HostID, notice.KeyID, notice.Epoch = key.HostID, id, key.Epoch
		w.Notices = append(w.Notices, &notice)
	}
	return true
}
