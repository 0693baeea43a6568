package cmd

import (
	"context"
	"errors"

	"github.com/spf13/cobra"
	"google.golang.org/protobuf/types/known/durationpb"

	"github.com/nexus/nexus/api"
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
	return send(a, cmd, tables, (*admin.Commands).SearchCharacters, request)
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

// addTakeoverFlags is for the commands that must get a character from its host.
func addTakeoverFlags(cmd *cobra.Command) func() *adminapi.Takeover {
	wait := cmd.Flags().Duration("wait", admin.DefaultWait, "how long its host has to save it and log it out")
	force := cmd.Flags().Bool("force", false, "after the wait, end its claim and lose what is unsaved")
	return func() *adminapi.Takeover { return &adminapi.Takeover{Wait: durationpb.New(*wait), Force: *force} }
}

func (a *app) characterRelocateCommand() *cobra.Command {
	cmd := taking("relocate NAME ZONE --at X,Y,Z", "Move a character, kicking it first if it is online", a.characterNames(false))
	at := cmd.Flags().Float64Slice("at", nil, "the `X,Y,Z` to put it at")
	facing := cmd.Flags().Float64("facing", 0, "the `direction` that it faces")
	takeover := addTakeoverFlags(cmd)
	return operate(a, cmd, characterTables, func(ctx context.Context, c *admin.Commands, args []string) (*adminapi.CharacterSummary, error) {
		if len(*at) != 3 {
			return nil, errors.New("say where in the zone, with --at X,Y,Z")
		}
		position := &api.Position{Zone: args[1], X: (*at)[0], Y: (*at)[1], Z: (*at)[2], Facing: *facing}
		return c.RelocateCharacter(ctx, &adminapi.RelocateCharacterRequest{Character: args[0], Position: position, Takeover: takeover()})
	})
}

func (a *app) characterKickCommand() *cobra.Command {
	cmd := taking("kick NAME", "Tell a character's host to log it out", a.characterNames(false))
	reason := cmd.Flags().String("reason", "", "`text` for the host and the audit")
	takeover := addTakeoverFlags(cmd)
	cmd.Flags().Lookup("wait").DefValue = "only with --force: " + admin.DefaultWait.String()
	return operate(a, cmd, characterTables, func(ctx context.Context, c *admin.Commands, args []string) (*adminapi.CharacterSummary, error) {
		request := &adminapi.KickCharacterRequest{Character: args[0], Reason: *reason}
		if how := takeover(); how.Force || cmd.Flags().Changed("wait") {
			request.Takeover = how
		}
		return c.KickCharacter(ctx, request)
	})
}

func (a *app) characterDeleteCommand() *cobra.Command {
	cmd := taking("delete NAME", "Delete a character, kicking it first if it is online", a.characterNames(false))
	takeover := addTakeoverFlags(cmd)
	return operate(a, cmd, characterTables, func(ctx context.Context, c *admin.Commands, args []string) (*adminapi.CharacterSummary, error) {
		return c.RemoveCharacter(ctx, &adminapi.RemoveCharacterRequest{Character: args[0], Takeover: takeover()})
	})
}
