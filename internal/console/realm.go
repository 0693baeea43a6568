package console

import (
	"net/url"

	"github.com/nexus/nexus/api"
	adminapi "github.com/nexus/nexus/api/admin"
	"github.com/nexus/nexus/internal/settings"
)

func (c *Console) hosts(v *visit) (*adminapi.HostPage, error) {
	return c.commands.ListHosts(v.ctx, v.page())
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

func (c *Console) settings(v *visit) (*adminapi.SettingPage, error) {
	return c.commands.ListSettings(v.ctx, v.page())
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
