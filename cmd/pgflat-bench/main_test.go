package main

import (
	"encoding/binary"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestEverySuiteRunsAndAgreesWithBruteForce(t *testing.T) {
	var out strings.Builder
	require.NoError(t, run(t.Context(), &out, options{scale: 0.005, rounds: 1}, nil))
	require.Equal(t, len(suites), strings.Count(out.String(), "\n| ---"))
}

func TestWrongAnswersAreCaught(t *testing.T) {
	d, q := &dataset{rows: 3, dim: 2, values: []float32{1, 0, 1, 1, 0, 1}}, cosineTopTen
	query := []float32{0, 1}
	check := func(ids ...uint64) error {
		var rows [][][]byte
		for _, id := range ids {
			rows = append(rows, [][]byte{binary.BigEndian.AppendUint64(nil, id)})
		}
		return q.check(d, query, rows, q.bruteForce(d, query))
	}
	require.NoError(t, check(2, 1, 0))
	require.Error(t, check(2, 0, 1))
	require.Error(t, check(2, 1))
}
