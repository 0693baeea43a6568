package cmd

import (
	"errors"
	"io"
	"os"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/nexus/nexus/internal/credential"
)

// addPasswordFlag returns the way that cmd reads a new password. It is never an argument, which others could see.
func addPasswordFlag(cmd *cobra.Command) func() (string, error) {
	piped := cmd.Flags().Bool("password-stdin", false, "read the password from standard input instead of asking")
	return func() (password string, err error) {
		if *piped {
			password, err = readPassword(cmd.InOrStdin())
		} else {
			password, err = askPassword(cmd.ErrOrStderr())
		}
		if err == nil && password == "" {
			err = errors.New("the password is empty")
		}
		return password, err
	}
}

func readPassword(in io.Reader) (string, error) {
	// Enough that one which is too long is refused, not cut short.
	read, err := io.ReadAll(io.LimitReader(in, 2*credential.MaxPasswordSize))
	password := strings.TrimRight(string(read), "\r\n")
	if strings.Contains(password, "\n") {
		return "", errors.New("standard input must be one line: the password")
	}
	return password, err
}

// askPassword uses raw mode, in which Ctrl-C ends the read, so the terminal is always put back.
func askPassword(prompts io.Writer) (_ string, err error) {
	stdin := int(os.Stdin.Fd())
	before, err := term.MakeRaw(stdin)
	if err != nil {
		return "", errors.New("there is no terminal to ask for the password on: pipe it in with --password-stdin")
	}
	defer func() { err = errors.Join(err, term.Restore(stdin, before)) }()
	terminal := term.NewTerminal(struct {
		io.Reader
		io.Writer
	}{os.Stdin, prompts}, "")
	var typed [2]string
	for i, prompt := range []string{"Password: ", "Again: "} {
		if typed[i], err = terminal.ReadPassword(prompt); err != nil {
			return "", errors.New("no password was given")
		}
	}
	if typed[0] != typed[1] {
		return "", errors.New("the passwords differ")
	}
	return typed[0], nil
}
