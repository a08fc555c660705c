package patheval_test

import (
	"context"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/pgflat/pgflat/functions"
	"github.com/pgflat/pgflat/functions/json/patheval"
	"github.com/pgflat/pgflat/internal/jsonb"
	"github.com/pgflat/pgflat/internal/jsonpath"
)

func prepare(ctx context.Context, t *testing.T, pathText, documentText string) func() (bool, error) {
	path, err := jsonpath.Parse(pathText)
	require.NoError(t, err)
	document, err := jsonb.Parse(documentText)
	require.NoError(t, err)
	e := patheval.Evaluator{Env: &functions.Env{Ctx: ctx}}
	return func() (bool, error) { return e.Exists(path, document) }
}

func TestFiltersDoNotAllocate(t *testing.T) {
	exists := prepare(t.Context(), t, `$ ? (@.page >= 100.5 && @.tags == "wal" && !exists(@.draft))`, `{"page": 117, "tags": ["a", "wal"]}`)
	always := true
	require.Zero(t, testing.AllocsPerRun(10, func() {
		found, err := exists()
		always = always && found && err == nil
	}))
	require.True(t, always)
}

func TestPredicatesDoNotSuppressCancellation(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	_, err := prepare(ctx, t, `$ ? (exists(@`+strings.Repeat(".**", 20)+`.no))`, strings.Repeat("[", 100)+strings.Repeat("]", 100))()
	require.ErrorIs(t, err, context.Canceled)
}
