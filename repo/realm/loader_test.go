package realm

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/nexus/nexus/models/realm"
)

func TestEveryKindOfKeyCanBeLoaded(t *testing.T) {
	for _, kind := range realm.Kinds {
		l := newLoader(outline)
		l.add(&realm.Key{Kind: kind})
		for loadedAs := range l.byKind {
			assert.Contains(t, loadAbout, loadedAs)
		}
	}
}
