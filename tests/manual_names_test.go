package tests

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// This also covers what no test can run as it stands, such as a command for a production database.
func TestManualNamesOnlyCommandsAndFlagsThatExist(t *testing.T) {
	t.Parallel()
	flags := map[string][]string{}
	for _, p := range manual(t) {
		for _, call := range groups(`(?m)(?:^(?:\w+=\S+ )*|[(|] ?|exec nexus )(?:nexus|go run \.) ([^#|)\n]+)`, p.commands()) {
			command := strings.TrimSpace(regexp.MustCompile(`^([a-z]+( |$)){0,2}`).FindString(call))
			flags[command] = append(flags[command], groups(`(--[a-z-]+)`, call)...)
		}
	}
	require.Contains(t, flags["dev"], "--demo")
	for command, named := range flags {
		help := env{}.succeed(t, append(strings.Fields(command), "--help")...)
		if strings.Contains(help, "Available Commands:") { // which is also the answer to an unknown subcommand
			assert.Contains(t, help, strings.TrimSpace("nexus "+command)+" [command]")
		}
		for _, flag := range named {
			assert.Contains(t, help, flag+" ", "nexus %s", command)
		}
	}
}

func TestManualNamesOnlyTestsAndBenchmarksThatExist(t *testing.T) {
	t.Parallel()
	declared, err := shell("..", `grep -rhoE --include '*_test.go' '^func (Test|Benchmark)\w+'`).Output()
	require.NoError(t, err)
	selection := regexp.MustCompile(`go test \./([\w/]+) .*-(?:run|bench) '?(\w[^' /\n]*)`)
	checked := 0
	for _, p := range manual(t) {
		for _, name := range groups("`((?:Test|Benchmark)[A-Z]\\w+)`", p.prose) {
			assert.True(t, strings.Contains(string(declared), "func "+name+"\n"), "%s names %s", p.path, name)
		}
		for _, match := range selection.FindAllStringSubmatch(p.commands(), -1) {
			names, err := shell("../"+match[1], `grep -hoE '^func (Test|Benchmark)\w+' *_test.go`).Output()
			require.NoError(t, err, match[0])
			assert.Regexp(t, "(?m)"+match[2], string(names), "%s: %s", p.path, match[0])
			checked++
		}
	}
	assert.NotZero(t, checked)
}

// commands returns all that may be a command, one to a line: inline code, and indented or shell blocks.
func (p page) commands() string {
	code := slices.Concat(groups("`([^`]+)`", p.prose), groups(`(?m)^    (.*)`, p.prose))
	for _, b := range p.blocks {
		if strings.HasPrefix(b.mark, "sh") {
			code = append(code, b.code)
		}
	}
	return strings.Join(code, "\n")
}
