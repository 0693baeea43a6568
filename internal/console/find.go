package console

import (
	"net/http"
	"strconv"

	adminapi "github.com/nexus/nexus/api/admin"
)

type findings struct {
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
	var found findings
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
