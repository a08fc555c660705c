package types

import (
	"bytes"
	"encoding/hex"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestSparseSortsAsDense(t *testing.T) {
	r := rand.New(rand.NewPCG(4, 4))
	draw := func() (dense []float32, key []byte) {
		v := Sparse{Dim: 1 + r.IntN(4)}
		for i := range v.Dim {
			dense = append(dense, float32(r.IntN(7)-3)*float32(r.IntN(2)))
			v.Add(int32(i), dense[i])
		}
		return dense, appendSparseKey(nil, v)
	}
	for range 5000 {
		a, keyA := draw()
		b, keyB := draw()
		require.Equal(t, slices.Compare(a, b), bytes.Compare(keyA, keyB), "%v, %v", a, b)
	}
}

func TestSparseBinaryIsChecked(t *testing.T) {
	for words, message := range map[string]string{
		"00000000 00000000 00000000":                                     "at least 1 dimension",
		"00000002 ffffffff 00000000":                                     "negative number of elements",
		"10000000 7fffffff 00000000":                                     "more than 16000 non-zero elements",
		"00000001 00000002 00000000":                                     "more elements than dimensions",
		"00000001 00000000 00000007":                                     "expected unused to be 0, not 7",
		"00000001 00000001 00000000 00000000":                            "insufficient data",
		"00000001 00000001 00000000 00000001 3f800000":                   "index out of bounds",
		"00000002 00000002 00000000 00000001 00000000 3f800000 3f800000": "ascending order",
		"00000002 00000002 00000000 00000001 00000001 3f800000 3f800000": "duplicates",
		"00000001 00000001 00000000 00000000 80000000":                   "cannot contain zero values",
		"00000001 00000001 00000000 00000000 7fc00000":                   "NaN not allowed in sparsevec",
	} {
		data, err := hex.DecodeString(strings.ReplaceAll(words, " ", ""))
		require.NoError(t, err)
		_, err = parseSparseBinary(nil, data)
		require.ErrorContains(t, err, message, words)
	}
}
