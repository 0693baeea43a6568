package cmd

import (
	"context"

	"github.com/spf13/cobra"

	adminapi "github.com/nexus/nexus/api/admin"
	"github.com/nexus/nexus/internal/admin"
	"github.com/nexus/nexus/internal/output"
)

func (a *app) characterCommand() *cobra.Command {
	return group("character", "Find and mend characters",
		a.characterExportCommand(), a.characterImportCommand(),
		a.characterListCommand(), a.characterShowCommand(), a.characterRenameCommand(), a.characterUndeleteCommand(),
		a.characterRelocateCommand(), a.characterKickCommand(), a.characterDeleteCommand(),
		a.characterHistoryCommand(), a.characterCompareCommand(), a.characterRestoreCommand(),
	)
}

func (a *app) characterListCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "list [PREFIX]", Short: "List characters by name"}
	request := &adminapi.SearchCharactersRequest{Page: searching(cmd)}
	cmd.Flags().StringVar(&request.Account, "account", "", "only those of this `login`")
	cmd.Flags().BoolVar(&request.Deleted, "deleted", false, "list deleted characters instead")
	cobra.CheckErr(cmd.RegisterFlagCompletionFunc("account", a.logins()))
	tables := func(found *adminapi.CharacterPage) []output.Table {
		return []output.Table{output.List(found.Characters, func(c *adminapi.CharacterSummary) []string {
			return []string{number(c.Id), c.Name, number(c.Account), number(c.Level), c.Position.Zone, presence(c)}
		}, "ID", "NAME", "ACCOUNT", "LEVEL", "ZONE", "STATE")}
	}
	return operate(a, cmd, tables, func(ctx context.Context, c *admin.Commands, _ []string) (*adminapi.CharacterPage, error) {
		return c.SearchCharacters(ctx, request)
	})
}

func (a *app) characterShowCommand() *cobra.Command {
	cmd := taking("show NAME", "Show a character as last saved; --json has all of it", a.characterNames(false))
	tables := func(details *adminapi.CharacterDetails) []output.Table {
		return withHoldings(append(characterTables(details.Summary)[0], []string{"Login", details.Login}), details.Snapshot.GetData())
	}
	return operate(a, cmd, tables, func(ctx context.Context, c *admin.Commands, args []string) (*adminapi.CharacterDetails, error) {
		return c.GetCharacter(ctx, &adminapi.CharacterRequest{Character: args[0]})
	})
}

func (a *app) characterRenameCommand() *cobra.Command {
	cmd := taking("rename NAME NEW-NAME", "Rename a character, online or not", a.characterNames(false))
	return operate(a, cmd, characterTables, func(ctx context.Context, c *admin.Commands, args []string) (*adminapi.CharacterSummary, error) {
		return c.SetCharacterName(ctx, &adminapi.SetCharacterNameRequest{Character: args[0], Name: args[1]})
	})
}

func (a *app) characterUndeleteCommand() *cobra.Command {
	cmd := taking("undelete NAME [NEW-NAME]", "Bring back a deleted character, under a new name if its own is taken", a.characterNames(true))
	return operate(a, cmd, characterTables, func(ctx context.Context, c *admin.Commands, args []string) (*adminapi.CharacterSummary, error) {
		return c.UndeleteCharacter(ctx, &adminapi.UndeleteCharacterRequest{Character: args[0], Name: optional(args, 1)})
	})
}

func (a *app) characterNames(deleted bool) cobra.CompletionFunc {
	return a.completing(func(ctx context.Context, c *admin.Commands, request *adminapi.PageRequest) []string {
		found, _ := c.SearchCharacters(ctx, &adminapi.SearchCharactersRequest{Page: request, Deleted: deleted})
		return each(found.GetCharacters(), (*adminapi.CharacterSummary).GetName)
	})
}

func characterTables(c *adminapi.CharacterSummary) []output.Table {
	return []output.Table{{
		{"ID", number(c.Id)}, {"Name", c.Name}, {"State", presence(c)}, {"Level", number(c.Level)},
		{"Position", admin.Place(c.Position)}, {"Created", output.Time(c.CreatedAt)}, {"Account", number(c.Account)},
	}}
}

func presence(c *adminapi.CharacterSummary) string {
	switch {
	case c.DeletedAt != nil:
		return "deleted " + output.Time(c.DeletedAt)
	case c.Online:
		return "online on " + c.Host
	}
	return "offline"
}
