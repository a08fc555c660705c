// Package layers checks what docs/architecture.md says of the packages: that imports point down its
// table of layers, and that each package opens with its job and its invariants.
package layers

import (
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const module = "github.com/pgflat/pgflat/"

var root = os.DirFS("../..")

// layers returns the folders in the table, highest first.
func layers(t *testing.T) (folders []string) {
	page, err := fs.ReadFile(root, "docs/architecture.md")
	require.NoError(t, err)
	for _, row := range regexp.MustCompile("(?m)^\\| `(\\w+)` \\|").FindAllSubmatch(page, -1) {
		folders = append(folders, string(row[1]))
	}
	require.NotEmpty(t, folders)
	return folders
}

// filesIn returns the head of each file below a folder, by its path. It leaves out tests, which may reach up.
func filesIn(t *testing.T, folder string) map[string]*ast.File {
	files := map[string]*ast.File{}
	require.NoError(t, fs.WalkDir(root, folder, func(name string, _ fs.DirEntry, err error) error {
		if err == nil && strings.HasSuffix(name, ".go") && !strings.HasSuffix(name, "_test.go") {
			files[name], err = parser.ParseFile(token.NewFileSet(), "../../"+name, nil, parser.ImportsOnly|parser.ParseComments)
		}
		return err
	}))
	require.NotEmpty(t, files, folder)
	return files
}

func TestImportsPointDown(t *testing.T) {
	order := layers(t)
	for level, layer := range order {
		for name, file := range filesIn(t, layer) {
			for _, spec := range file.Imports {
				imported, isOurs := strings.CutPrefix(strings.Trim(spec.Path.Value, `"`), module)
				folder, _, _ := strings.Cut(imported, "/")
				isBenchmarkSetUp := layer == "cmd" && folder == "examples"
				assert.True(t, !isOurs || slices.Contains(order[level:], folder) || isBenchmarkSetUp, "%s imports %s", name, imported)
			}
		}
	}
}

func TestPackagesOpenWithJobAndInvariants(t *testing.T) {
	for _, layer := range layers(t) {
		comments := map[string]string{}
		for name, file := range filesIn(t, layer) {
			comments[path.Dir(name)] += file.Doc.Text()
		}
		for folder, comment := range comments {
			assert.Regexp(t, `(?s)^(Package|Command) `+path.Base(folder)+` .*\n\nInvariants?:\s+\S`, comment, folder)
		}
	}
}

func TestSessionPartsImportOnlyEarlierOnes(t *testing.T) {
	files := filesIn(t, "exec")
	var parts []string
	for _, row := range regexp.MustCompile(`(?m)^\t(\w+(?:, \w+)*)  `).FindAllStringSubmatch(files["exec/engine.go"].Doc.Text(), -1) {
		parts = append(parts, strings.Split(row[1], ", ")...)
	}
	require.Contains(t, parts, "command")
	for name, file := range files {
		level := slices.Index(parts, strings.TrimPrefix(path.Dir(name), "exec/"))
		for _, spec := range file.Imports {
			imported := strings.TrimPrefix(strings.Trim(spec.Path.Value, `"`), module+"exec/")
			assert.False(t, level >= 0 && slices.Index(parts, imported) > level, "%s imports %s", name, imported)
		}
	}
}
