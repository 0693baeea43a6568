package rules

import (
	"math"
	"slices"

	"github.com/nexus/nexus/api"
	"github.com/nexus/nexus/models/realm"
)

func balance(key *realm.Key, currency string) int64 {
	if i := slices.Index(key.Currencies, currency); i >= 0 {
		return key.Amounts[i]
	}
	return 0
}

// setBalance copies the lists, which the row shares with its earlier versions. Zero is not stored.
func setBalance(key *realm.Key, currency string, amount int64) {
	switch i := slices.Index(key.Currencies, currency); {
	case i >= 0 && amount != 0:
		key.Amounts = slices.Clone(key.Amounts)
		key.Amounts[i] = amount
	case i >= 0:
		key.Currencies = slices.Delete(slices.Clone(key.Currencies), i, i+1)
		key.Amounts = slices.Delete(slices.Clone(key.Amounts), i, i+1)
	case amount != 0:
		key.Currencies = append(slices.Clip(key.Currencies), currency)
		key.Amounts = append(slices.Clip(key.Amounts), amount)
	}
}

func setBalances(key *realm.Key, balances map[string]int64) *api.Refusal {
	for currency, amount := range balances {
		setBalance(key, currency, amount)
	}
	return checkCurrencyCount(key)
}

func checkCurrencyCount(key *realm.Key) *api.Refusal {
	if len(key.Currencies) > api.MaxCurrencies {
		return api.RefuseKey(api.Code_TOO_LARGE, key.ID, "key %d would pass the limit of %d currencies", key.ID, api.MaxCurrencies)
	}
	return nil
}

// pay moves an amount between two keys. A side that is 0 mints or burns it.
func (w *Workspace) pay(from, to int64, currency string, amount int64, reason string) *api.Refusal {
	if from != 0 {
		key := w.edit(from)
		held := balance(key, currency)
		if held < amount {
			return api.RefuseKey(api.Code_NOT_ENOUGH, from, "key %d has %d of %q, not %d", from, held, currency, amount)
		}
		setBalance(key, currency, held-amount)
	}
	if to != 0 {
		key := w.edit(to)
		held := balance(key, currency)
		if held > math.MaxInt64-amount {
			return api.RefuseKey(api.Code_OVERFLOW, to, "key %d cannot hold that much %q", to, currency)
		}
		setBalance(key, currency, held+amount)
		if refusal := checkCurrencyCount(key); refusal != nil {
			return refusal
		}
	}
	w.record(realm.LedgerEntry{Kind: realm.LedgerCurrency, SourceID: from, TargetID: to, Asset: currency, Amount: amount, Reason: reason})
	return nil
}

// entitle grants an entitlement to an account, or takes it away.
func (w *Workspace) entitle(account int64, name string, grant bool, reason string) *api.Refusal {
	if !api.IsAccount(account) {
		return api.RefuseKey(api.Code_INVALID, account, "is only for accounts")
	}
	owned := w.Entitlements.get(account)
	entry := realm.LedgerEntry{Kind: realm.LedgerEntitlement, Asset: name, Amount: 1, Reason: reason}
	switch i, has := slices.BinarySearch(owned, name); {
	case grant && has:
		return api.RefuseKey(api.Code_ALREADY_ENTITLED, account, "account %d already has %q", account, name)
	case grant && len(owned) >= api.MaxEntitlements:
		return api.RefuseKey(api.Code_TOO_LARGE, account, "account %d would pass the limit of %d entitlements", account, api.MaxEntitlements)
	case grant:
		entry.TargetID, owned = account, slices.Insert(slices.Clip(owned), i, name)
	case has:
		entry.SourceID, owned = account, slices.Delete(slices.Clone(owned), i, i+1)
	default:
		return api.RefuseKey(api.Code_NOT_YOURS, account, "account %d does not have %q", account, name)
	}
	w.Entitlements.set(account, owned)
	w.edit(account) // they are stored in its row
	w.record(entry)
	return nil
}

// EntitlementsOf returns the entitlements of an account whose key has been read.
func (w *Workspace) EntitlementsOf(account int64) []string { return w.Entitlements.get(account) }
