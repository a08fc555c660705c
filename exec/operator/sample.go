package operator

import (
	"math"
	"math/rand/v2"

	"github.com/pgflat/pgflat/exec/eval"
	"github.com/pgflat/pgflat/internal/expr"
	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/internal/types"
	"github.com/pgflat/pgflat/storage"
)

// sampleBlock is how many neighbouring rows TABLESAMPLE SYSTEM takes together, about a page's worth.
const sampleBlock = 64

// sample is TABLESAMPLE. Whether it takes a row depends only on the seed and the row's id.
type sample struct {
	percent, repeatable *eval.Expr
	block               int64

	seed     uint64
	fraction float64
	ids      *types.Column
	taken    types.Selection
}

func (b builder) sample(clause *expr.Sample) *sample {
	if clause == nil {
		return nil
	}
	s := &sample{percent: b.compile(clause.Percent, nil), repeatable: b.compile(clause.Seed, nil), block: 1, seed: rand.Uint64(), ids: types.Int8.NewColumn(0)}
	if clause.ByBlock {
		s.block = sampleBlock
	}
	return s
}

func (s *sample) start() error {
	percent, err := s.percent.Value()
	if err != nil {
		return err
	}
	if percent.IsNull(0) {
		return pgerr.New(pgerr.InvalidTablesampleArgument, "TABLESAMPLE parameter cannot be null")
	}
	if s.repeatable != nil {
		seed, err := s.repeatable.Value()
		if err != nil {
			return err
		}
		if seed.IsNull(0) {
			return pgerr.New(pgerr.InvalidTablesampleRepeat, "TABLESAMPLE REPEATABLE parameter cannot be null")
		}
		s.seed = math.Float64bits(types.Values[float64](seed)[0])
	}
	if s.fraction = float64(types.Values[float32](percent)[0]) / 100; s.fraction >= 0 && s.fraction <= 1 {
		return nil
	}
	return pgerr.New(pgerr.InvalidTablesampleArgument, "sample percentage must be between 0 and 100")
}

// narrow returns those of some rows that it takes. They are among lo to hi-1 of a part, counted from lo.
func (s *sample) narrow(rows types.Selection, part storage.Part, lo, hi int) types.Selection {
	ids := func(lo, hi int) []storage.RowID {
		part.Read(storage.RowIDColumn, s.ids, lo, hi)
		return types.Values[storage.RowID](s.ids)
	}
	first := ids(lo, lo+1)[0] / s.block
	if s.passesOver(first, ids(hi-1, hi)[0]/s.block) {
		return nil
	}
	s.taken = s.taken[:0]
	all := ids(lo, hi)
	for _, i := range rows {
		if s.takes(all[i] / s.block) {
			s.taken = append(s.taken, i)
		}
	}
	return s.taken
}

// passesOver reports whether some blocks are few enough to ask about, and none is taken.
func (s *sample) passesOver(first, last int64) bool {
	if last-first > types.BatchSize {
		return false
	}
	for first <= last && !s.takes(first) {
		first++
	}
	return first > last
}

func (s *sample) takes(block int64) bool {
	var random rand.PCG
	random.Seed(s.seed, uint64(block))
	return float64(random.Uint64()>>11)/(1<<53) < s.fraction
}
