package tests

import (
	"maps"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/nexus/nexus/api"
)

func TestProtocolPageListsEveryRefusalCode(t *testing.T) {
	page, err := os.ReadFile("../docs/protocol.md")
	require.NoError(t, err)
	_, section, _ := strings.Cut(string(page), "\n## Refusals")
	listed := []string{api.Code_CODE_UNSPECIFIED.String()}
	for _, row := range regexp.MustCompile("(?m)^\\| `([A-Z_]+)` \\|").FindAllStringSubmatch(section, -1) {
		listed = append(listed, row[1])
	}
	assert.ElementsMatch(t, slices.Collect(maps.Keys(api.Code_value)), listed)
}

func TestProtocolPageNamesEveryFieldThatAGameServerSendsOrGets(t *testing.T) {
	page, err := os.ReadFile("../docs/protocol.md")
	require.NoError(t, err)
	prose := fenced.ReplaceAllString(string(page), "")
	named := groups(`(\w+)`, strings.Join(groups("`([^`]+)`", prose), " "))
	seen := map[protoreflect.FullName]bool{}
	var check func(protoreflect.MessageDescriptor)
	check = func(message protoreflect.MessageDescriptor) {
		if message == nil || seen[message.FullName()] || message.ParentFile().Package() != "nexus.v1" {
			return
		}
		seen[message.FullName()] = true
		for i := range message.Fields().Len() {
			field := message.Fields().Get(i)
			assert.True(t, message.IsMapEntry() || slices.Contains(named, field.JSONName()), "the page lacks %s", field.FullName())
			check(field.Message())
		}
	}
	for _, file := range []protoreflect.FileDescriptor{api.File_nexus_v1_state_proto, api.File_nexus_v1_host_proto} {
		for i := range file.Messages().Len() {
			check(file.Messages().Get(i))
		}
	}
}
