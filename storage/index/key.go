package index

import (
	"bytes"

	"github.com/pgflat/pgflat/internal/types"
	"github.com/pgflat/pgflat/storage/catalog"
)

// AppendKey appends one value of a key. No value's bytes are a prefix of another's, and the first
// byte says only whether it is NULL.
func AppendKey(dst []byte, key *catalog.IndexKey, values *types.Column, row int) []byte {
	start := len(dst)
	if dst = values.AppendKey(dst, row); key.NullsFirst != key.Descending && values.IsNull(row) {
		dst[start] = 0
	}
	if key.Descending {
		for i := start; i < len(dst); i++ {
			dst[i] = ^dst[i]
		}
	}
	return dst
}

// NewRun returns an entry for each row of a batch, whose columns are the leading keys of an index.
// The ids that id gives to the rows must ascend.
func NewRun(keys []catalog.IndexKey, batch types.Batch, id func(row int32) int64) *Run {
	const likelyBytes = 9
	r := newRun(len(batch.Rows), likelyBytes*len(batch.Columns)*len(batch.Rows))
	for _, row := range batch.Rows {
		for k, values := range batch.Columns {
			r.keys = AppendKey(r.keys, &keys[k], values, int(row))
		}
		r.ends, r.ids = append(r.ends, len(r.keys)), append(r.ids, id(row))
	}
	return r.sorted()
}

// Bound is a position among keys: before all that start with Key or, if After, past them.
type Bound struct {
	Key   []byte
	After bool
}

func (b Bound) precedes(key []byte) bool {
	order := bytes.Compare(b.Key, key[:min(len(key), len(b.Key))])
	return order < 0 || order == 0 && !b.After
}
