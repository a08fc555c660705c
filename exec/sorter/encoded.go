package sorter

import (
	"unsafe"

	"github.com/pgflat/pgflat/internal/lists"
	"github.com/pgflat/pgflat/internal/types"
)

// encode encodes the keys of the wanted rows, or of all if that is nil.
func (s *Sorter) encode(keys []Key, wanted []bool) {
	n, k := len(s.radix.Entries), &s.radix.Keys
	s.reserve(n * int(unsafe.Sizeof(n)))
	k.Ends = lists.Grow(k.Ends[:0], n+1)
	k.Reset()
	for lo, hi := range types.Batches(n) {
		for row := lo; row < hi; row++ {
			if wanted == nil || wanted[row] {
				for _, key := range keys {
					k.Bytes = key.append(k.Bytes, row)
				}
			}
			k.End()
		}
		size := k.Ends[hi] - k.Ends[lo]
		s.reserve(size)
		s.spend(max(size/wordBytes, hi-lo))
		if room := cap(k.Bytes) - len(k.Bytes); hi < n && room < size {
			k.Bytes = lists.Grow(k.Bytes, min(size*(2+(n-hi)/types.BatchSize)/8*9, 64*len(k.Bytes)))
		}
	}
}

// encodeTies encodes the keys of the rows whose words tie, and reports whether there are any.
func (s *Sorter) encodeTies(keys []Key) bool {
	var tied []bool
	for i := range s.radix.Each(len(s.radix.Entries) - 1) {
		if a, b := s.radix.Entries[i], s.radix.Entries[i+1]; a.Word == b.Word {
			if tied == nil {
				tied = make([]bool, len(s.radix.Entries))
			}
			tied[a.Row], tied[b.Row] = true, true
		}
	}
	if tied != nil {
		s.encode(keys, tied)
	}
	return tied != nil
}

func (k Key) append(dst []byte, row int) []byte {
	if len(k.Column.Nulls()) > 0 {
		switch {
		case !k.Column.IsNull(row):
			dst = append(dst, 1)
		case k.NullsFirst:
			return append(dst, 0)
		default:
			return append(dst, 2)
		}
	}
	start := len(dst)
	dst = k.Column.AppendValueKey(dst, row)
	if k.Descending {
		for i := start; i < len(dst); i++ {
			dst[i] = ^dst[i]
		}
	}
	return dst
}
