package types_test

import (
	"bytes"
	"cmp"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/internal/types"
)

var defaults = &types.Context{}

// elementTypes returns the built-in types that have values, but no arrays, and one type of each
// kind that users create.
func elementTypes() []*types.Type {
	list := slices.DeleteFunc(slices.Collect(types.All()), func(t *types.Type) bool {
		return t.Array == nil || t.Category == types.PseudoCategory
	})
	return append(list,
		types.NewEnum(20000, 20001, "mood", "mood", []string{"so so", "sad"}),
		types.NewDomain(20002, 20003, "positive", "positive", types.Numeric.Type, types.NoTypmod),
		types.NewComposite(20004, 20005, "pair", "pair", []types.Field{
			{Name: "a", Type: types.Numeric.Type, Typmod: types.NoTypmod},
			{Name: "b", Type: types.Text.Type, Typmod: types.NoTypmod},
		}),
	)
}

// sampleColumns returns a column of the samples of each type, and one of arrays made from them.
func sampleColumns(tb testing.TB) (columns []*types.Column) {
	for _, t := range elementTypes() {
		require.NotEmpty(tb, samples[t.Name], "type %s needs samples", t.Name)
		values, arrays := t.NewColumn(0), t.Array.NewColumn(0)
		for _, text := range samples[t.Name] {
			require.NoError(tb, values.ParseText(defaults, []byte(text), types.NoTypmod))
		}
		values.AppendNull()
		for i := range values.Len() {
			types.Append(arrays, types.NewArray(values.Slice(0, i)))
			types.Append(arrays, types.NewArray(values.Slice(i, i+1)))
		}
		for _, dims := range [][]types.Dimension{{{Length: 2, Lower: -1}}, {{Length: 1, Lower: 1}, {Length: 2, Lower: 1}}} {
			types.Append(arrays, types.ArrayIn(values, 0, 2).Shaped(dims...))
		}
		columns = append(columns, values, arrays)
	}
	return columns
}

func TestSamplesObeyTheLaws(t *testing.T) {
	for _, c := range sampleColumns(t) {
		t.Run(c.Type.Name, func(t *testing.T) {
			for row := range c.Len() {
				checkLaws(t, c, row)
			}
		})
	}
}

// FuzzParsers requires that input is either refused with a SQLSTATE or gives a lawful value.
func FuzzParsers(f *testing.F) {
	columns := sampleColumns(f)
	for i, c := range columns {
		for row := range min(c.Len()-1, 4) {
			f.Add(uint8(i), false, c.FormatText(defaults, nil, row))
			f.Add(uint8(i), true, c.FormatBinary(defaults, nil, row))
		}
	}
	f.Fuzz(func(t *testing.T, which uint8, binary bool, input []byte) {
		known := columns[int(which)%len(columns)]
		c := known.Clone(0, known.Len())
		parse := c.ParseText
		if binary {
			parse = c.ParseBinary
		} else if types.CheckEncoding(input) != nil {
			return
		}
		if err := parse(defaults, input, types.NoTypmod); err != nil {
			require.ErrorAs(t, err, new(*pgerr.Error), "%s", c.Type)
			return
		}
		checkLaws(t, c, known.Len())
	})
}

func checkLaws(t *testing.T, c *types.Column, row int) {
	if !c.IsNull(row) {
		checkRoundTrips(t, c, row)
	}
	if c.Type.Ordered() {
		for other := range c.Len() {
			checkOrder(t, c, row, other)
		}
	}
}

func checkRoundTrips(t *testing.T, c *types.Column, row int) {
	text, copies := c.FormatText(defaults, nil, row), c.Type.NewColumn(2)
	require.NoError(t, copies.ParseText(defaults, text, types.NoTypmod), "%s", c.Type)
	require.NoError(t, copies.ParseBinary(defaults, c.FormatBinary(defaults, nil, row), types.NoTypmod), "%s %s", c.Type, text)
	for i := range copies.Len() {
		require.Equal(t, "prefix"+string(text), string(copies.FormatText(defaults, []byte("prefix"), i)), "%s", c.Type)
		if c.Type.Ordered() {
			require.Zero(t, c.Compare(row, copies, i), "%s %s", c.Type, text)
		}
	}
}

func checkOrder(t *testing.T, c *types.Column, i, j int) {
	order, a, b := cmp.Compare(c.Compare(i, c, j), 0), c.AppendKey(nil, i), c.AppendKey(nil, j)
	require.Equal(t, order, bytes.Compare(a, b), "keys of %s rows %d and %d", c.Type, i, j)
	require.Equal(t, order == 0, bytes.HasPrefix(a, b), "prefix among keys of %s rows %d and %d", c.Type, i, j)
	if !c.IsNull(i) && !c.IsNull(j) {
		checkLoops(t, c.Clone(i, i+1), c.Clone(j, j+1), order)
	}
	if order == 0 {
		require.Equal(t, hashOf(c, i), hashOf(c, j), "hashes of %s rows %d and %d", c.Type, i, j)
	}
}

// checkLoops takes columns without NULLs, for which a type may have loops of its own.
func checkLoops(t *testing.T, a, b *types.Column, order int) {
	for outcome := range 3 {
		var holds types.Outcomes
		var out [1]bool
		holds[outcome] = true
		a.Type.CompareRows(a, b, types.FirstRows(1), holds, out[:])
		require.Equal(t, outcome == order+1, out[0], "%s", a.Type)
	}
	require.Len(t, a.Unequal(types.FirstRows(1), b, []int32{0}, nil), order*order, "%s", a.Type)
	var x, y [1]int64
	if unit, ok := a.Ranks(0, types.FirstRows(1), x[:]); ok {
		if other, ok := b.Ranks(0, types.FirstRows(1), y[:]); ok && unit == other {
			require.Equal(t, order, cmp.Compare(x[0], y[0]), "%s", a.Type)
		}
	}
	hash := hashOf(a, 0)
	a.AppendNull()
	require.Equal(t, hash, hashOf(a, 0), "%s", a.Type)
}

func hashOf(c *types.Column, row int) uint64 {
	var hashes [1]uint64
	c.Slice(row, row+1).Hash(types.FirstRows(1), hashes[:])
	return hashes[0]
}
