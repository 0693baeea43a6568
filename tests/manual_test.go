package tests

import (
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// A page is a Markdown file. CONTRIBUTING.md says how its blocks of code are marked for these tests.
type page struct {
	path   string
	prose  string // all but the blocks
	blocks []block
}

// A block is fenced code. Its mark is what follows the opening fence, such as "sh run".
type block struct {
	mark, code string
	line       int
}

var fenced = regexp.MustCompile("(?ms)^```([^\n]*)\n(.*?)^```$")

func readPage(t *testing.T, path string) page {
	content, err := os.ReadFile(path)
	require.NoError(t, err)
	text := string(content)
	p := page{path: path, prose: fenced.ReplaceAllString(text, "")}
	for _, at := range fenced.FindAllStringSubmatchIndex(text, -1) {
		p.blocks = append(p.blocks, block{text[at[2]:at[3]], text[at[4]:at[5]], 1 + strings.Count(text[:at[4]], "\n")})
	}
	return p
}

func manual(t *testing.T) (pages []page) {
	for _, pattern := range []string{"../*.md", "../docs/*.md", "../examples/*/*.md"} {
		paths, err := filepath.Glob(pattern)
		require.NoError(t, err)
		require.NotEmpty(t, paths, pattern)
		for _, path := range paths {
			pages = append(pages, readPage(t, path))
		}
	}
	return pages
}

// documented returns the first block with this mark on a page of the docs.
func documented(t *testing.T, name, mark string) string {
	blocks := readPage(t, "../docs/"+name).blocks
	i := slices.IndexFunc(blocks, func(b block) bool { return b.mark == mark })
	require.NotEqual(t, -1, i, "%s has no %s", name, mark)
	return blocks[i].code
}

// groups returns a pattern's first group from each match.
func groups(pattern, text string) (found []string) {
	for _, match := range regexp.MustCompile(pattern).FindAllStringSubmatch(text, -1) {
		found = append(found, match[1])
	}
	return found
}

// anchors names the headings as GitHub does.
func (p page) anchors() (anchors []string) {
	punctuation := regexp.MustCompile(`[^\pL\pN _-]`)
	for _, heading := range groups(`(?m)^#+ (.*)`, p.prose) {
		anchors = append(anchors, strings.ReplaceAll(punctuation.ReplaceAllString(strings.ToLower(heading), ""), " ", "-"))
	}
	return anchors
}

func TestManualLinksLeadToFilesAndHeadingsThatExist(t *testing.T) {
	t.Parallel()
	for _, p := range manual(t) {
		for _, target := range groups(`\]\((.*?)\)`, p.prose) {
			link, err := url.Parse(target)
			require.NoError(t, err, p.path)
			if link.IsAbs() {
				continue
			}
			path := p.path
			if link.Path != "" {
				path = filepath.Join(filepath.Dir(p.path), link.Path)
			}
			if _, err := os.Stat(path); assert.NoError(t, err, p.path) && link.Fragment != "" {
				assert.Contains(t, readPage(t, path).anchors(), link.Fragment, "%s links to %s", p.path, target)
			}
		}
	}
}

func TestManualHasEachPageOnceInTheTableOfTheReadme(t *testing.T) {
	t.Parallel()
	pages, err := filepath.Glob("../docs/*.md")
	require.NoError(t, err)
	for i, path := range pages {
		pages[i] = filepath.Base(path)
	}
	assert.ElementsMatch(t, pages, groups(`(?m)^\| \[.*?\]\(docs/(.*?)\)`, readPage(t, "../README.md").prose))
}
