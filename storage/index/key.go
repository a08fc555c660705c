package index

import (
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
	r, key := newRun(len(batch.Rows), 0), make([]byte, 0, 2*headBytes)
	for _, row := range batch.Rows {
		key = key[:0]
		for k, values := range batch.Columns {
			key = AppendKey(key, &keys[k], values, int(row))
		}
		h, tail := split(key, 0)
		r.add(entry{h, id(row)}, tail)
	}
	return r.sorted()
}
