// Package action describes everything that the audit can record.
package action

import (
	"github.com/nexus/nexus/models"
	"github.com/nexus/nexus/models/account"
)

// An Action is something that an operator or a gateway does.
type Action struct {
	Name       string       // stored in the audit, so it never changes
	Role       account.Role // the least that may take it
	InAccounts bool         // it works on the accounts database, and is audited there
	Mentions   Mention
}

// A Mention is how an audit entry can identify a person other than by its target. Erasure must find each.
type Mention int

// The mentions.
const (
	ActorsLogin Mention = iota + 1 // the actor is a login of the account in KeyID
	Owner                          // the detail "account" refers to the account that was to own the target
	NewName                        // the detail "to" or "as" is a name that was asked for
)

// The actions.
var (
	CreateAccount    = define(Action{Name: "account.create", Role: account.Administrator, InAccounts: true})
	ShowAccount      = define(Action{Name: "account.show", Role: account.GameMaster, InAccounts: true})
	ListAccounts     = define(Action{Name: "account.list", Role: account.GameMaster, InAccounts: true})
	ResetPassword    = define(Action{Name: "account.passwd", Role: account.Administrator, InAccounts: true})
	SetAccountRole   = define(Action{Name: "account.role", Role: account.Administrator, InAccounts: true})
	LockAccount      = define(Action{Name: "account.lock", Role: account.GameMaster, InAccounts: true})
	UnlockAccount    = define(Action{Name: "account.unlock", Role: account.GameMaster, InAccounts: true})
	SuspendAccount   = define(Action{Name: "account.suspend", Role: account.GameMaster, InAccounts: true})
	UnsuspendAccount = define(Action{Name: "account.unsuspend", Role: account.GameMaster, InAccounts: true})
	ExportAccount    = define(Action{Name: "account.export", Role: account.Administrator, InAccounts: true})
	EraseAccount     = define(Action{Name: "account.erase", Role: account.Administrator, InAccounts: true})
	ChangePassword   = define(Action{Name: "account.change-password", Role: account.Regular, InAccounts: true})
	SetCredential    = define(Action{Name: "account.set-credential", Role: account.Regular, InAccounts: true})

	ShowCharacter     = define(Action{Name: "character.show", Role: account.GameMaster})
	ListCharacters    = define(Action{Name: "character.list", Role: account.GameMaster})
	ListPoints        = define(Action{Name: "character.history", Role: account.GameMaster})
	ComparePoints     = define(Action{Name: "character.compare", Role: account.GameMaster})
	KickCharacter     = define(Action{Name: "character.kick", Role: account.GameMaster})
	RelocateCharacter = define(Action{Name: "character.relocate", Role: account.GameMaster})
	RestoreCharacter  = define(Action{Name: "character.restore", Role: account.GameMaster})
	DeleteCharacter   = define(Action{Name: "character.delete", Role: account.GameMaster})
	ExportCharacter   = define(Action{Name: "character.export", Role: account.GameMaster})
	UndeleteCharacter = define(Action{Name: "character.undelete", Role: account.GameMaster, Mentions: NewName})
	RenameCharacter   = define(Action{Name: "character.rename", Role: account.GameMaster, Mentions: NewName})
	ImportCharacter   = define(Action{Name: "character.import", Role: account.Administrator, Mentions: Owner})

	ShowHolder  = define(Action{Name: "holder.show", Role: account.GameMaster})
	ShowGuild   = define(Action{Name: "guild.show", Role: account.GameMaster})
	ListGuilds  = define(Action{Name: "guild.list", Role: account.GameMaster})
	ListParcels = define(Action{Name: "parcel.list", Role: account.GameMaster})
	ShowItem    = define(Action{Name: "item.show", Role: account.GameMaster})
	ListLedger  = define(Action{Name: "ledger.list", Role: account.GameMaster})
	ListHosts   = define(Action{Name: "host.list", Role: account.GameMaster})
	EndHost     = define(Action{Name: "host.end", Role: account.Administrator})
	ListScenes  = define(Action{Name: "scene.list", Role: account.GameMaster})
	ShowStatus  = define(Action{Name: "status", Role: account.GameMaster})

	SignIn         = define(Action{Name: "console.signin", Role: account.GameMaster, Mentions: ActorsLogin})
	ListAudit      = define(Action{Name: "audit.list", Role: account.Administrator})
	CreateKey      = define(Action{Name: "key.create", Role: account.Administrator})
	ListKeys       = define(Action{Name: "key.list", Role: account.Administrator})
	RevokeKey      = define(Action{Name: "key.revoke", Role: account.Administrator})
	GetSetting     = define(Action{Name: "settings.get", Role: account.GameMaster})
	ListSettings   = define(Action{Name: "settings.list", Role: account.GameMaster})
	SetSetting     = define(Action{Name: "settings.set", Role: account.Administrator})
	LoadContent    = define(Action{Name: "content.load", Role: account.Administrator})
	PreviewContent = define(Action{Name: "content.preview", Role: account.Administrator})
)

var all []Action

func define(a Action) Action {
	all = append(all, a)
	return a
}

// Named returns the action with a name, or the zero one.
func Named(name string) Action {
	for _, a := range all {
		if a.Name == name {
			return a
		}
	}
	return Action{}
}

// Actions returns the names of the actions whose entries have this mention.
func (m Mention) Actions() (names models.Array[string]) {
	for _, a := range all {
		if a.Mentions == m {
			names = append(names, a.Name)
		}
	}
	return names
}
