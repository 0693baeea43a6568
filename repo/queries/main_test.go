package queries_test

import (
	"testing"

	"github.com/nexus/nexus/internal/testkit/pgtest"
)

func TestMain(m *testing.M) { pgtest.Main(m) }
