package main

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestMain(m *testing.M) {
	serveIfAsked()
	m.Run()
}

func TestEverySuiteRunsAndAgreesWithBruteForce(t *testing.T) {
	var out strings.Builder
	require.NoError(t, run(t.Context(), &out, options{scale: 0.005, rounds: 1}, nil))
	require.Equal(t, len(suites), strings.Count(out.String(), "\n| ---"))
}

func TestWrongAnswersAreCaught(t *testing.T) {
	d := newDataset("", 3, 2)
	copy(d.values, []float32{1, 0, 1, 1, 0, 1, 0, 1})
	require.NoError(t, cosineTopTen.check(d, 0, []int{2, 1, 0}))
	require.Error(t, cosineTopTen.check(d, 0, []int{2, 0, 1}))
	require.Error(t, cosineTopTen.check(d, 0, []int{2, 1}))
}
