// Package layers checks that imports point down the table of layers in docs/architecture.md.
package layers

import (
	"go/parser"
	"go/token"
	"io/fs"
	"os"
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
	return folders
}

// importsIn returns the packages of this module that each file below a folder imports. Tests may reach up.
func importsIn(t *testing.T, folder string) map[string][]string {
	imports := map[string][]string{}
	require.NoError(t, fs.WalkDir(root, folder, func(path string, _ fs.DirEntry, err error) error {
		if err != nil || !strings.HasSuffix(path, ".go") || strings.HasSuffix(path, "_test.go") {
			return err
		}
		file, err := parser.ParseFile(token.NewFileSet(), "../../"+path, nil, parser.ImportsOnly)
		require.NoError(t, err)
		for _, spec := range file.Imports {
			if imported, ok := strings.CutPrefix(strings.Trim(spec.Path.Value, `"`), module); ok {
				imports[path] = append(imports[path], imported)
			}
		}
		return nil
	}))
	return imports
}

func TestImportsPointDown(t *testing.T) {
	order := layers(t)
	require.NotEmpty(t, order)
	for level, layer := range order {
		imports := importsIn(t, layer)
		require.NotEmpty(t, imports, layer)
		for path, list := range imports {
			for _, imported := range list {
				folder, _, _ := strings.Cut(imported, "/")
				isBenchmarkSetUp := layer == "cmd" && folder == "examples"
				assert.True(t, slices.Contains(order[level:], folder) || isBenchmarkSetUp, "%s imports %s", path, imported)
			}
		}
	}
}
