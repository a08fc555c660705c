package storage

import (
	"go/ast"
	"go/parser"
	"go/token"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/pgflat/pgflat/storage/graph"
)

func TestEveryFieldCanBeStored(t *testing.T) {
	codec := newCodec(nil, nil)
	require.NoError(t, graph.Check[entry](codec))
	require.NoError(t, graph.Check[image](codec))
}

// An object embeds Ident, and a source Relation.
func TestEveryKindIsListed(t *testing.T) {
	for pattern, embedded := range map[string]string{"catalog/*.go": "Ident", "../internal/expr/*.go": "Relation"} {
		paths, err := filepath.Glob(pattern)
		require.NoError(t, err)
		for _, path := range slices.DeleteFunc(paths, func(path string) bool { return strings.HasSuffix(path, "_test.go") }) {
			file, err := parser.ParseFile(token.NewFileSet(), path, nil, 0)
			require.NoError(t, err)
			for node := range ast.Preorder(file) {
				if spec, ok := node.(*ast.TypeSpec); ok && embeds(spec, embedded) {
					name := "*" + file.Name.Name + "." + spec.Name.Name
					listed := slices.ContainsFunc(storedKinds, func(kind any) bool { return reflect.TypeOf(kind).String() == name })
					require.True(t, listed, "storedKinds lacks %s", name)
				}
			}
		}
	}
}

func embeds(spec *ast.TypeSpec, name string) bool {
	structure, ok := spec.Type.(*ast.StructType)
	return ok && slices.ContainsFunc(structure.Fields.List, func(f *ast.Field) bool {
		id, ok := f.Type.(*ast.Ident)
		return ok && f.Names == nil && id.Name == name
	})
}
