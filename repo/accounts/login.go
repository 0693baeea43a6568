package accounts

import (
	"net/mail"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/secure/precis"

	"github.com/nexus/nexus/api"
	"github.com/nexus/nexus/internal/names"
	"github.com/nexus/nexus/models/account"
)

const (
	maxUsernameLength = 64  // characters
	maxLoginSize      = 256 // bytes
)

// IsEmail tells the two kinds of login apart: no username has an @.
func IsEmail(login string) bool { return strings.Contains(login, "@") }

func loginColumn(login string) string {
	if IsEmail(login) {
		return "email"
	}
	return "username"
}

// cleanLogin applies RFC 8265, which bars spaces, controls and invisible characters.
func cleanLogin(field, login string) (string, error) {
	if len(login) > maxLoginSize {
		return "", api.Refuse(api.Code_TOO_LARGE, field, "is over %d bytes", maxLoginSize)
	}
	clean, err := precis.UsernameCasePreserved.String(login)
	if err != nil || clean == "" || !utf8.ValidString(login) {
		return "", api.Refuse(api.Code_INVALID, field, "must be letters, digits and ASCII punctuation, with no spaces")
	}
	return clean, nil
}

// CleanLogins puts a new account's email and username in their stored form.
func CleanLogins(a *account.Account) (err error) {
	if a.Login() == "" {
		return api.Refuse(api.Code_INVALID, "username", "an account needs a username, an email or both")
	}
	if a.Email != "" {
		if a.Email, err = cleanLogin("email", a.Email); err != nil {
			return err
		}
		if parsed, err := mail.ParseAddress(a.Email); err != nil || parsed.Address != a.Email {
			return api.Refuse(api.Code_INVALID, "email", "must be an address such as name@example.com")
		}
	}
	if a.Username != "" {
		if a.Username, err = cleanLogin("username", a.Username); err != nil {
			return err
		}
		if strings.ContainsAny(a.Username, "@:") || utf8.RuneCountInString(a.Username) > maxUsernameLength {
			return api.Refuse(api.Code_INVALID, "username", "must be at most %d characters, with no @ or colon", maxUsernameLength)
		}
	}
	return names.CheckScripts("username", a.Username).Err()
}
