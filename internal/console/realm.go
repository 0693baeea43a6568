package console

import (
	"net/http"
	"net/url"
	"strconv"

	"github.com/nexus/nexus/api"
	adminapi "github.com/nexus/nexus/api/admin"
	"github.com/nexus/nexus/internal/settings"
)

func (c *Console) endHost(v *visit) error {
	id := idIn(v.r.PathValue("id"))
	if id == 0 {
		return errNoPage
	}
	v.serve(&form{Subject: "Host " + strconv.FormatInt(id, 10), Back: "hosts", action: action{
		Label: "End", Destructive: true, done: "The host has ended.",
		About: "Other game servers may claim its players at once. What it has not saved is lost, as in a crash.",
		run: func(url.Values) error {
			return errorOf(c.commands.EndHost(v.ctx, &adminapi.HostRequest{Host: api.Reference(id)}))
		},
	}})
	return nil
}

func (c *Console) scenes(v *visit) (*adminapi.ScenePage, error) {
	return c.commands.SearchScenes(v.ctx, &adminapi.SearchScenesRequest{Page: v.page(), World: v.filter("world")})
}

func (c *Console) audit(v *visit) (*adminapi.AuditPage, error) {
	key := idIn(v.filter("key"))
	if key == 0 && v.filter("key") != "" {
		return nil, api.Refuse(api.Code_INVALID, "target's id", "must be the number of an account or character")
	}
	return c.commands.ListAudit(v.ctx, &adminapi.ListAuditRequest{Page: v.page(), Actor: v.filter("actor"), Action: v.filter("action"), Key: key})
}

func (c *Console) changeSetting(v *visit) error {
	now, err := c.commands.GetSetting(v.ctx, &adminapi.GetSettingRequest{Name: v.r.PathValue("name")})
	if err != nil {
		return err
	}
	setting, err := settings.Named(now.Name)
	if err != nil {
		return err
	}
	v.serve(&form{Subject: now.Name, Back: "settings", action: action{
		Label: "Change", About: now.Description + ". The change holds on every node at once.", done: "The setting is changed.",
		Fields: []field{{Name: "value", Label: "Value", Hint: "Default: " + now.DefaultValue, Value: now.Value, Choices: choicesOf(setting.Choices)}},
		run: func(form url.Values) error {
			return errorOf(c.commands.SetSetting(v.ctx, &adminapi.SetSettingRequest{Name: now.Name, Value: form.Get("value")}))
		},
	}})
	return nil
}

type searchResults struct {
	Characters *adminapi.CharacterPage
	Accounts   *adminapi.AccountPage
	Guilds     *adminapi.GuildPage
}

// find goes to the key or item that has an id, or else searches names.
func (c *Console) find(v *visit) error {
	if id := idIn(v.filter("q")); id != 0 {
		if path, err := c.pathOf(v, id); !notFound(err) {
			if err == nil {
				v.redirect(path)
			}
			return err
		}
	}
	const few = 10
	var found searchResults
	var err error
	first := &adminapi.PageRequest{Prefix: v.filter("q"), Limit: few}
	if found.Characters, err = c.commands.SearchCharacters(v.ctx, &adminapi.SearchCharactersRequest{Page: first}); err != nil {
		return err
	}
	if found.Accounts, err = c.commands.ListAccounts(v.ctx, first); err != nil {
		return err
	}
	if found.Guilds, err = c.commands.SearchGuilds(v.ctx, first); err == nil {
		v.render(http.StatusOK, "find", found)
	}
	return err
}

// pathOf needs no hint, since keys and items share one range of numbers.
func (c *Console) pathOf(v *visit, id int64) (string, error) {
	holder, err := c.commands.GetHolder(v.ctx, &adminapi.HolderRequest{Key: id})
	if !notFound(err) {
		return newKeyLink(holder.GetNames(), id).Path, err
	}
	_, err = c.itemWithID(v, id)
	return "items/" + strconv.FormatInt(id, 10), err
}
