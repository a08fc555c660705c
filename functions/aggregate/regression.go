package aggregate

import (
	"math"

	"github.com/pgflat/pgflat/functions"
	"github.com/pgflat/pgflat/internal/types"
)

// Each formula also says whether its result is defined.
var regressions = []functions.Builtin{
	regression("regr_avgx", func(p *pairs) (float64, bool) { return p.x.sum / p.x.count, true }),
	regression("regr_avgy", func(p *pairs) (float64, bool) { return p.y.sum / p.y.count, true }),
	regression("regr_sxx", func(p *pairs) (float64, bool) { return p.x.squares, true }),
	regression("regr_syy", func(p *pairs) (float64, bool) { return p.y.squares, true }),
	regression("regr_sxy", func(p *pairs) (float64, bool) { return p.products, true }),
	regression("covar_pop", func(p *pairs) (float64, bool) { return p.products / p.x.count, true }),
	regression("covar_samp", func(p *pairs) (float64, bool) { return p.products / (p.x.count - 1), p.x.count > 1 }),
	regression("regr_slope", func(p *pairs) (float64, bool) { return p.products / p.x.squares, p.x.squares != 0 }),
	regression("regr_intercept", func(p *pairs) (float64, bool) {
		return (p.y.sum - p.x.sum*p.products/p.x.squares) / p.x.count, p.x.squares != 0
	}),
	regression("corr", func(p *pairs) (float64, bool) {
		return p.products / math.Sqrt(p.x.squares*p.y.squares), p.x.squares != 0 && p.y.squares != 0
	}),
	regression("regr_r2", func(p *pairs) (float64, bool) {
		if p.y.squares == 0 {
			return 1, p.x.squares != 0
		}
		return p.products * p.products / (p.x.squares * p.y.squares), p.x.squares != 0
	}),
}

type pairs struct {
	x, y     moments
	products float64 // of the deviations of x and y
}

func addPairs(groups []functions.Group[pairs], args []*types.Column, rows types.Selection, numbers []int32) error {
	ys, xs := types.Values[float64](args[0]), types.Values[float64](args[1])
	for _, i := range rows {
		p := groups[numbers[i]].Next()
		dy, fitsY := p.y.add(ys[i])
		dx, fitsX := p.x.add(xs[i])
		weight := 1 / (p.x.count * (p.x.count - 1))
		if !fitsX || !fitsY || !p.x.addTerm(&p.x.squares, float64(dx*dx*weight)) || !p.y.addTerm(&p.y.squares, float64(dy*dy*weight)) ||
			!p.x.addTerm(&p.products, float64(dx*dy*weight)) || !p.y.addTerm(&p.products, 0) {
			return types.ErrFloatOverflow
		}
	}
	return nil
}

func regression(name string, formula func(*pairs) (float64, bool)) functions.Builtin {
	return functions.Aggregate(name, functions.Args(types.Float8, types.Float8), types.Float8, functions.Fold[pairs, float64]{
		Loop: addPairs,
		Final: func(p *pairs, _ *functions.Site) (float64, error) {
			if v, defined := formula(p); defined {
				return v, nil
			}
			return 0, functions.ErrNull
		},
	})
}
