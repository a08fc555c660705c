package types_test

import (
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/pgflat/pgflat/internal/types"
)

func spellings(c *types.Column) (texts []string) {
	for row := range c.Len() {
		texts = append(texts, string(c.FormatNullable(defaults, nil, row, false)))
	}
	return texts
}

func TestEveryTypeSurvivesStorage(t *testing.T) {
	for _, c := range sampleColumns(t) {
		data := c.AppendStored(nil)
		back, err := c.Type.ParseStored(data)
		require.NoError(t, err, c.Type.Name)
		picked := c.Type.NewColumn(0)
		for row := range c.Len() {
			require.NoError(t, c.Type.AppendStoredRow(picked, data, row), c.Type.Name)
		}
		clear(data)
		require.Equal(t, spellings(c), spellings(picked), c.Type.Name)
		require.Equal(t, spellings(c), spellings(back), c.Type.Name)
		require.Equal(t, spellings(c), spellings(c.Owned(0, c.Len())), c.Type.Name)
	}
}

func TestStringsArePickedAmongLongOnesAndNulls(t *testing.T) {
	random, c := rand.New(rand.NewPCG(1, 2)), types.Text.Column()
	for row := range 300 {
		if types.Append(c, strings.Repeat(strconv.Itoa(row), random.IntN(1<<random.IntN(14)))); random.IntN(4) == 0 {
			c.SetNull(row)
		}
	}
	data, picked := c.AppendStored(nil), types.Text.Column()
	for row := range c.Len() {
		require.NoError(t, types.Text.AppendStoredRow(picked, data, row))
	}
	require.Equal(t, spellings(c), spellings(picked))
}

func TestOwnCopiesNestedVectors(t *testing.T) {
	view := []float32{1, 2}
	array := types.Vector.ArrayOf().Column(types.NewArray(types.Vector.Column(view)))
	shape := types.RecordOf([]types.Field{{Type: array.Type}})
	row := types.Record.Column(types.Row{Type: shape, Columns: []*types.Column{array}})
	before := spellings(row)
	row.Own(0)
	clear(view)
	require.Equal(t, before, spellings(row))
}

func FuzzParseStored(f *testing.F) {
	columns := sampleColumns(f)
	for i, c := range columns {
		f.Add(uint8(i), c.AppendStored(nil))
	}
	f.Fuzz(func(t *testing.T, which uint8, data []byte) {
		of := columns[int(which)%len(columns)].Type
		if of.PicksStored() {
			_ = of.AppendStoredRow(of.NewColumn(0), data, int(which)%3) // must not panic
		}
		if c, err := of.ParseStored(data); err == nil {
			again, err := of.ParseStored(c.AppendStored(nil))
			require.NoError(t, err)
			require.Equal(t, c.Len(), again.Len())
		}
	})
}
