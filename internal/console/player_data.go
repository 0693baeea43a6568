package console

import (
	"cmp"
	"fmt"
	"net/url"
	"strings"

	"google.golang.org/protobuf/proto"

	"github.com/nexus/nexus/api"
	adminapi "github.com/nexus/nexus/api/admin"
)

func (c *Console) exportCharacter(v *visit, living bool) action {
	return action{
		Name: "export", Label: "Export", Offered: living,
		About: "This downloads a copy of it as last saved, which an Administrator can import once into each realm. The character stays.",
		download: func() (string, proto.Message, error) {
			file, err := c.commands.ExportCharacter(v.ctx, &adminapi.CharacterRequest{Character: v.reference()})
			return fmt.Sprint("character-", v.id()), file, err
		},
	}
}

func (c *Console) exportAccount(v *visit) action {
	return action{
		Name: "export", Label: "Export", Offered: v.Administrator(),
		About: "This downloads all that this realm stores about the person. It names staff and quotes their reasons, so read it before you pass it on.",
		download: func() (string, proto.Message, error) {
			file, err := c.commands.ExportAccount(v.ctx, &adminapi.AccountRequest{Account: v.reference()})
			return fmt.Sprint("account-", v.id()), file, err
		},
	}
}

func (c *Console) eraseAccount(v *visit, a *api.Account) action {
	return action{
		Name: "erase", Label: "Erase", Grave: true, Offered: v.Administrator(), done: "The account has been erased.", leadsTo: "accounts",
		About:  "This destroys the account, its characters in every realm, and all that they own, online or not. It cannot be undone.",
		Fields: []field{{Name: "login", Label: "Type its login to confirm"}},
		run: func(form url.Values) error {
			if !strings.EqualFold(strings.TrimSpace(form.Get("login")), cmp.Or(a.Username, a.Email)) {
				return api.Refuse(api.Code_INVALID, "login", "must be this account's, as shown above")
			}
			return errorOf(c.commands.EraseAccount(v.ctx, &adminapi.AccountRequest{Account: v.reference()}))
		},
	}
}
