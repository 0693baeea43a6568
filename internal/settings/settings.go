// Package settings defines what may change while nexus runs. Values live in the database,
// so a change holds on every node at once.
package settings

import (
	"context"
	"slices"
	"strings"

	"github.com/nexus/nexus/api"
	"github.com/nexus/nexus/internal/credential"
	"github.com/nexus/nexus/repo"
	"github.com/nexus/nexus/repo/ops"
)

// A Setting is a name, with its default and what it may be set to.
type Setting struct {
	Name, Default, Description string
	Choices                    []string // any text, if there are none
}

// The settings.
var (
	SignOnClosed = Setting{
		Name: "signon.closed", Default: "false", Choices: []string{"true", "false"},
		Description: "Refuse sign-on to Regular accounts",
	}
	SignOnMessage = Setting{
		Name: "signon.message", Default: "The realm is closed for maintenance.",
		Description: "What players are told while sign-on is closed",
	}
	SignOnScheme = Setting{
		Name: "signon.scheme", Default: credential.Argon2id, Choices: credential.Schemes(),
		Description: "How new passwords are stored",
	}
)

// All lists the settings in order of name.
func All() []Setting { return []Setting{SignOnClosed, SignOnMessage, SignOnScheme} }

// Named finds a setting.
func Named(name string) (Setting, error) {
	for _, setting := range All() {
		if strings.EqualFold(setting.Name, name) {
			return setting, nil
		}
	}
	return Setting{}, api.Refuse(api.Code_NOT_FOUND, "name", "there is no setting %.128q", name)
}

// Check refuses a value that the setting cannot take.
func (s Setting) Check(value string) error {
	if s.Choices != nil && !slices.Contains(s.Choices, value) {
		return api.Refuse(api.Code_INVALID, "value", "%s must be one of %s", s.Name, strings.Join(s.Choices, ", "))
	}
	return api.CheckText("value", value, api.MaxTextSize).Err()
}

// Values is every setting at one moment.
type Values map[string]string

// Read reads the values.
func Read(ctx context.Context, from repo.Reader) (Values, error) { return ops.Settings(ctx, from) }

// Of returns a setting's value.
func (v Values) Of(s Setting) string {
	if value, set := v[s.Name]; set {
		return value
	}
	return s.Default
}

// On reports whether a switch is on.
func (v Values) On(s Setting) bool { return v.Of(s) == "true" }
