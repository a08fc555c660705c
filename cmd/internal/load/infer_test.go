package load

import (
	"math/big"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/require"

	"github.com/pgflat/pgflat/cmd/internal/datafile"
	"github.com/pgflat/pgflat/internal/types"
)

// FuzzInference requires that the type chosen for a cell reads it, and that a number comes back the same.
func FuzzInference(f *testing.F) {
	for _, seed := range []string{
		"12", "-0.10", "0.0_0", "1.0000000002e+19", "1.5e-7", "1e+400", "9007199254740993", "nan", "TRUE", "2024-02-29T10:00:00.5+05:30", "2024-02-29 10:00",
		"2024-02-29T", "2024-02-29 10:", "2024-02-29 10:00+23", "1.234,5", "1/2/2024 10:00", "00112233-4455-6677-8899-aabbccddeeff", `{"a": 1}`, "array([1., 2.])", "[1 ... 2]",
	} {
		f.Add(seed)
	}
	inferred := map[typeSet]*types.Type{
		boolean: types.Bool.Type, bigint: types.Int8.Type, double: types.Float8.Type, numeric: types.Numeric.Type, uuid: types.UUID.Type,
		date: types.Date.Type, timestamp: types.Timestamp.Type, timestamptz: types.TimestampTZ.Type,
	}
	f.Fuzz(func(t *testing.T, cell string) {
		if !utf8.ValidString(cell) {
			return
		}
		p, v := newProfile("x"), datafile.Value{Kind: datafile.Cell, Data: cell}
		p.observe(v, Notation{})
		require.True(t, p.admits(v, Notation{}))
		if numbers, err := parseVector(nil, cell); p.choice() == vector && !p.certain {
			require.NoError(t, err)
			require.Len(t, numbers, p.dim)
		}
		if inferred[p.choice()] == nil {
			return
		}
		cell = strings.TrimSpace(cell)
		column := inferred[p.choice()].NewColumn(1)
		require.NoError(t, column.ParseText(&types.Context{}, []byte(cell), types.NoTypmod))
		if want, ok := new(big.Rat).SetString(cell); ok {
			got, _ := new(big.Rat).SetString(string(column.FormatText(&types.Context{}, nil, 0)))
			require.Zero(t, want.Cmp(got))
		}
	})
}
