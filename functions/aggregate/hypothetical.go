package aggregate

import (
	"bytes"

	"github.com/pgflat/pgflat/functions"
	"github.com/pgflat/pgflat/internal/types"
)

var hypotheticals = []functions.Builtin{
	hypothetical("rank", types.Int8, func(s *standing) int64 { return s.before + 1 }),
	hypothetical("dense_rank", types.Int8, func(s *standing) int64 { return s.distinctBefore + 1 }),
	hypothetical("percent_rank", types.Float8, func(s *standing) float64 { return float64(s.before) / float64(max(s.rows, 1)) }),
	hypothetical("cume_dist", types.Float8, func(s *standing) float64 { return float64(s.before+s.peers+1) / float64(s.rows+1) }),
}

// standing is where the row made of the direct arguments would come among a group's sorted rows.
type standing struct {
	rows, before, distinctBefore, peers int64

	key, previousKey []byte
}

func hypothetical[R any](name string, result types.Of[R], formula func(*standing) R) functions.Builtin {
	return functions.Aggregate(name, functions.Args(types.Any), result, functions.Fold[standing, R]{
		Step:        (*standing).add,
		Final:       func(s *standing, _ *functions.Site) (R, error) { return formula(s), nil },
		EvenIfEmpty: true,
	}).WithinGroup(-1).Variadic().AcceptsNull()
}

func (s *standing) add(r functions.Row) error {
	s.rows++
	switch order := compareToDirect(r); {
	case order == 0:
		s.peers++
	case order < 0:
		s.before++
		s.key, s.previousKey = s.previousKey[:0], s.key
		for _, c := range r.Columns[len(r.Order):] {
			s.key = c.AppendKey(s.key, r.Index)
		}
		if !bytes.Equal(s.key, s.previousKey) {
			s.distinctBefore++
		}
	}
	return nil
}

// compareToDirect orders the sorted arguments, which come second, and the direct ones.
func compareToDirect(r functions.Row) int {
	for direct, key := range r.Order {
		sorted := len(r.Order) + direct
		order, reversed := r.Columns[sorted].Compare(r.Index, r.Columns[direct], r.Index), key.Descending
		if r.IsNull(sorted) || r.IsNull(direct) {
			reversed = key.NullsFirst
		}
		if reversed {
			order = -order
		}
		if order != 0 {
			return order
		}
	}
	return 0
}
