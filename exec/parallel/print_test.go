package parallel

import (
	"bytes"
	"errors"
	"strconv"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/pgflat/pgflat/internal/types"
)

func appendRow(dst []byte, row int) ([]byte, error) {
	return append(dst, bytes.Repeat([]byte(strconv.Itoa(row)), row*row%5000)...), nil
}

func TestPrintSendsEachRowInOrder(t *testing.T) {
	sent := 0
	require.NoError(t, Print(types.FirstRows(types.BatchSize), appendRow, func(text []byte) error {
		want, _ := appendRow(nil, sent)
		require.True(t, bytes.Equal(want, text), sent)
		sent++
		return nil
	}))
	require.Equal(t, types.BatchSize, sent)
}

func TestPrintSendsNothingPastAFailure(t *testing.T) {
	failure, sent := errors.New("unprintable"), 0
	err := Print(types.FirstRows(types.BatchSize), func(dst []byte, row int) ([]byte, error) {
		if row == 700 {
			return nil, failure
		}
		return appendRow(dst, row)
	}, func([]byte) error { sent++; return nil })
	require.ErrorIs(t, err, failure)
	require.LessOrEqual(t, sent, 700)
}
