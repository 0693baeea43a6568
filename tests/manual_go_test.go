package tests

import (
	"debug/buildinfo"
	"fmt"
	"go/ast"
	"go/importer"
	"go/parser"
	"go/token"
	"go/types"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestManualGoSnippetsCompile(t *testing.T) {
	t.Parallel()
	const scopeFile = "testdata/manual/scope.go"
	scope, err := os.ReadFile(scopeFile)
	require.NoError(t, err)
	files := token.NewFileSet()
	unused := regexp.MustCompile(`declared and not used|imported and not used`)
	checker := types.Config{Importer: importerFor(t, files, scopeFile), Error: func(err error) {
		if !unused.MatchString(err.Error()) {
			t.Errorf("%v (%s declares what a snippet may take for granted)", err, scopeFile)
		}
	}}
	checked := 0
	for _, p := range manual(t) {
		for _, b := range p.blocks {
			if b.mark != "go" {
				continue
			}
			source := fmt.Sprintf("\n//line %s:%d\n%s", p.path, b.line, b.code)
			if !strings.HasPrefix(b.code, "func ") {
				source = "func _() error {" + source + "return nil\n}"
			}
			file, err := parser.ParseFile(files, "scope.go", string(scope)+source, 0)
			require.NoError(t, err)
			_, _ = checker.Check("game", files, []*ast.File{file}, nil) // each error goes to checker.Error
			checked++
		}
	}
	assert.NotZero(t, checked)
}

// importerFor finds what a file imports in the build cache, so that no snippet needs a build of its own.
func importerFor(t *testing.T, files *token.FileSet, source string) types.Importer {
	listing, err := exec.Command("go", "list", "-e", "-export", "-deps", "-f", "{{.ImportPath}} {{.Export}}", source).Output()
	require.NoError(t, err)
	compiled := map[string]string{}
	for line := range strings.Lines(string(listing)) {
		path, export, _ := strings.Cut(strings.TrimSpace(line), " ")
		compiled[path] = export
	}
	return importer.ForCompiler(files, "gc", func(path string) (io.ReadCloser, error) { return os.Open(compiled[path]) })
}

func TestAGameInAnotherModuleLinksNoGORMAndNoDriver(t *testing.T) {
	t.Parallel()
	folder := t.TempDir()
	writeFile(t, filepath.Join(folder, "main.go"), documented(t, "getting-started.md", "go main.go"))
	output, err := shell(folder, `go mod init game && go work init . "$CHECKOUT" && go build`, "CHECKOUT="+checkout(t)).CombinedOutput()
	require.NoError(t, err, "%s", output)
	built, err := buildinfo.ReadFile(filepath.Join(folder, "game"))
	require.NoError(t, err)
	assert.Contains(t, built.String(), "connectrpc.com/connect")
	assert.NotRegexp(t, `gorm|pgx|cobra|viper`, built.String())
}

func TestManualRecipesAreTheOnesThatAreTested(t *testing.T) {
	tested, err := os.ReadFile("../examples/recipes/goods.go")
	require.NoError(t, err)
	checked := 0
	for _, b := range readPage(t, "../docs/client.md").blocks {
		if strings.HasPrefix(b.code, "func ") && !strings.HasPrefix(b.code, "func Test") {
			for function := range strings.SplitSeq(b.code, "\n\n") {
				assert.Contains(t, string(tested), function)
				checked++
			}
		}
	}
	assert.NotZero(t, checked)
}
