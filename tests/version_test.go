package tests

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestVersionAnswersEvenWhenTheConfigurationDoesNotLoad(t *testing.T) {
	t.Parallel()
	broken := env{"NEXUS_HOSTS_LEASE=soon"}
	broken.fail(t, "lease", "status")
	said := broken.succeed(t, "version")
	assert.Regexp(t, `^nexus version (v\d\S+|\(devel\)) \(go1\.\S+, \w+/\w+\)\n$`, said)
	assert.Equal(t, said, broken.succeed(t, "--version"))
}
