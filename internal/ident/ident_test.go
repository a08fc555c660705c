package ident

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestQuote(t *testing.T) {
	require.True(t, slices.IsSorted(keywords))
	for name, want := range map[string]string{
		"items": "items", "_a1": "_a1", "name": "name", "user": `"user"`, "int": `"int"`,
		"": `""`, "1a": `"1a"`, "Items": `"Items"`, `a"b`: `"a""b"`, "é": `"é"`, "a$": `"a$"`,
	} {
		require.Equal(t, want, Quote(name))
	}
}
