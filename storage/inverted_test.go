package storage

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/pgflat/pgflat/internal/expr"
	"github.com/pgflat/pgflat/internal/types"
	"github.com/pgflat/pgflat/storage/catalog"
)

func TestALoadIsInvertedInTheBackground(t *testing.T) {
	f := newFixture(t)
	tx, tagged, tags := f.db.Begin(), *f.table, types.Int8.Array
	tagged.Columns = []catalog.Column{{Field: types.Field{Type: tags}, Number: 3, Var: expr.NewVar("tags", tags, types.NoTypmod)}}
	tagged.Indexes = []*catalog.Index{{Method: "gin", Storage: tx.NewOID(), Keys: []catalog.IndexKey{{Column: 3}}}}
	tx.Change(catalog.Change{Object: &tagged})
	values := tags.NewColumn(1)
	require.NoError(t, values.ParseText(new(types.Context), []byte("{1,2}"), types.NoTypmod))
	for range 2*segmentRows/types.BatchSize + 1 {
		require.NoError(t, tx.Insert(t.Context(), &tagged, []*types.Column{values}, make(types.Selection, types.BatchSize)))
	}
	require.NoError(t, tx.Commit())
	f.settle()

	var postings []int
	for _, p := range f.db.parts(tagged.OID) {
		if v := p.inverted.find(tagged.Indexes[0], 0); v != nil {
			postings = append(postings, v.layers[0].Len())
		}
	}
	require.Equal(t, slices.Repeat([]int{2 * segmentRows}, 2), postings)
}
