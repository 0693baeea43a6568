package cmd

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/spf13/cobra"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
	"google.golang.org/protobuf/encoding/protojson"

	"github.com/nexus/nexus/api"
	adminapi "github.com/nexus/nexus/api/admin"
	"github.com/nexus/nexus/internal/admin"
)

const maxCharacterFileSize = 64 << 20

func (a *app) characterExportCommand() *cobra.Command {
	cmd := taking("export NAME [FILE]", "Copy a character, as last saved, to a new JSON file or standard output", a.characterNames(false), anyFile)
	return export(a, cmd, func(ctx context.Context, c *admin.Commands, name string) (*adminapi.CharacterFile, error) {
		return c.ExportCharacter(ctx, &adminapi.CharacterRequest{Character: name})
	})
}

func (a *app) characterImportCommand() *cobra.Command {
	cmd := taking("import FILE LOGIN [NEW-NAME]", "Give an account a new character from an exported file, once; - is standard input", anyFile, a.logins())
	return operate(a, cmd, characterTables, func(ctx context.Context, c *admin.Commands, args []string) (*adminapi.CharacterSummary, error) {
		in := cmd.InOrStdin()
		if args[0] != "-" {
			opened, err := os.Open(args[0])
			if err != nil {
				return nil, err
			}
			defer opened.Close()
			in = opened
		}
		file, err := readCharacterFile(in)
		if err != nil {
			return nil, fmt.Errorf("cannot read %s as an exported character: %w", args[0], err)
		}
		return c.ImportCharacter(ctx, &adminapi.ImportCharacterRequest{File: file, Account: args[1], Name: optional(args, 2)})
	})
}

func readCharacterFile(in io.Reader) (*adminapi.CharacterFile, error) {
	raw, err := io.ReadAll(io.LimitReader(in, maxCharacterFileSize+1))
	if err != nil {
		return nil, err
	}
	if len(raw) > maxCharacterFileSize {
		return nil, fmt.Errorf("it is over %d MiB", maxCharacterFileSize>>20)
	}
	text, _, err := transform.Bytes(unicode.BOMOverride(encoding.UTF8Validator), raw)
	if err != nil {
		return nil, errors.New("it is not UTF-8: save it as UTF-8")
	}
	if _, refusal := api.CountJSONValues(text); refusal != nil {
		return nil, refusal
	}
	file := &adminapi.CharacterFile{}
	return file, protojson.Unmarshal(text, file)
}
