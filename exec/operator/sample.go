package operator

import (
	"math"
	"math/rand/v2"

	"github.com/pgflat/pgflat/exec/eval"
	"github.com/pgflat/pgflat/internal/expr"
	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/internal/types"
)

// TABLESAMPLE SYSTEM takes 1 << sampleBlockBits neighbouring rows together, about a page's worth.
const sampleBlockBits = 6

// sample is TABLESAMPLE. Whether it takes a row depends only on the seed and the row's ordinal,
// which a commit does not change as it does the row's id.
type sample struct {
	percent, repeatable *eval.Expr
	blockBits           uint8

	seed     uint64
	fraction float64
	taken    types.Selection
}

func (b builder) sample(clause *expr.Sample) *sample {
	if clause == nil {
		return nil
	}
	s := &sample{percent: b.compile(clause.Percent, nil), repeatable: b.compile(clause.Seed, nil), seed: rand.Uint64()}
	if clause.ByBlock {
		s.blockBits = sampleBlockBits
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

// narrow returns those of some rows that it takes.
func (s *sample) narrow(rows types.Selection, ordinals []int64) types.Selection {
	s.taken = s.taken[:0]
	for len(rows) > 0 {
		block := ordinals[rows[0]] >> s.blockBits
		n := inBlock(rows, ordinals, block<<s.blockBits, 1<<s.blockBits)
		if s.takes(block) {
			s.taken = append(s.taken, rows[:n]...)
		}
		rows = rows[n:]
	}
	return s.taken
}

// inBlock returns how many of the first rows have one of so many ordinals from first on.
func inBlock(rows types.Selection, ordinals []int64, first int64, size uint64) int {
	for n, i := range rows {
		if uint64(ordinals[i]-first) >= size {
			return n
		}
	}
	return len(rows)
}

func (s *sample) takes(block int64) bool {
	var random rand.PCG
	random.Seed(s.seed, uint64(block))
	return float64(random.Uint64()>>11)/(1<<53) < s.fraction
}
