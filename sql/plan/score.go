package plan

import (
	"math"
	"slices"

	"github.com/pgflat/pgflat/functions/builtin"
	"github.com/pgflat/pgflat/internal/expr"
	"github.com/pgflat/pgflat/internal/metric"
	"github.com/pgflat/pgflat/internal/types"
)

// With so few steps, and operands of such magnitudes, no wrapper overflows or makes a NaN.
const (
	mostWrappers              = 8
	leastOperand, mostOperand = 1e-9, 1e9
)

// A score compares a column of a scan with a vector that is the same for all of its rows.
type score struct {
	metric        *metric.Metric
	column, query *expr.Expr
	dim           int  // that a cast demands of the column, or 0
	rounded       bool // the column is a vector that is cast to halfvec
}

func metricOf(e *expr.Expr) *metric.Metric {
	if e.Kind != expr.Call || len(e.Args) != 2 || e.Func.OID != 0 {
		return nil
	}
	return metric.ByFunction(e.Func.Name, e.Args[0].Type.Underlying().Name)
}

func hasMetric(e *expr.Expr) bool {
	return e.Contains(func(e *expr.Expr) bool { return metricOf(e) != nil })
}

// scoreOf recognises a call of a metric on one of columns, whichever operand that is.
func scoreOf(call *expr.Expr, columns varSet) (s score, ok bool) {
	for side, operand := range call.Args {
		s = score{metric: metricOf(call), column: uncast(operand), query: call.Args[1-side]}
		t := s.column.Type.Underlying()
		if s.column.Kind == expr.Fit && !t.Is(types.Bit) { // a cast pads or cuts bits, but only checks a vector
			s.column, s.dim = uncast(s.column.Args[0]), int(s.column.Typmod)
		}
		if t.Is(types.Halfvec) && isCastFrom(s.column, types.Vector) {
			s.column, s.rounded = uncast(s.column.Args[0]), true
		}
		if !t.Is(types.Sparsevec) && columns.has(s.column) && !columns.usedBy(s.query) {
			return s, true
		}
	}
	return s, false
}

func isCastFrom(e *expr.Expr, from types.Ref) bool {
	return e.Kind == expr.Call && len(e.Args) == 1 && e.Func.OID == 0 && builtin.Of(e.Func).CastContext != 0 && e.Args[0].Type.Underlying().Is(from)
}

// differsOnlyInQuery reports whether two scores measure the same values in the same way.
func (s score) differsOnlyInQuery(other score) bool {
	return s.metric == other.metric && s.column.Equal(other.column) && s.dim == other.dim && s.rounded == other.rounded
}

// A trend is a monotonic function of a score. It keeps NULL and NaN as they are, but its rounding may
// merge different scores.
type trend struct {
	score
	call    *expr.Expr // the score itself
	falling bool
	values  interval     // for finite scores
	given   []*expr.Expr // conditions on operands that are not constants, without which none of this holds
}

type interval struct{ least, most float64 }

func (i interval) negated() interval { return interval{-i.most, -i.least} }

func (i interval) plus(j interval) interval { return interval{i.least + j.least, i.most + j.most} }

// combined returns the results of an operation that is monotonic in either operand.
func (i interval) combined(j interval, f func(a, b float64) float64) interval {
	corners := []float64{f(i.least, j.least), f(i.least, j.most), f(i.most, j.least), f(i.most, j.most)}
	return interval{slices.Min(corners), slices.Max(corners)}
}

// rounded keeps what is known of the sign.
func (i interval) rounded() (signs interval) {
	if i.least < 0 {
		signs.least = -math.MaxFloat64
	}
	if i.most > 0 {
		signs.most = math.MaxFloat64
	}
	return signs
}

func scoresOf(m *metric.Metric) interval {
	switch {
	case m.Measure == metric.Product:
		return interval{-math.MaxFloat32, math.MaxFloat32}
	case m.Measure != metric.Angle:
		return interval{0, math.MaxFloat32}
	case m.Falling:
		return interval{0, 2}
	}
	return interval{-1, 1}
}

// trendOf recognises a monotonic function of the score of one of columns.
func (p *planner) trendOf(e *expr.Expr, columns varSet) (t trend, ok bool) {
	var wrappers []*expr.Expr
	for t.call = e; metricOf(t.call) == nil; {
		varying, _ := partition(t.call.Args, columns.usedBy)
		if len(varying) != 1 || t.call.Kind != expr.Call || t.call.Func.OID != 0 || len(wrappers) == mostWrappers {
			return t, false
		}
		wrappers, t.call = append(wrappers, t.call), varying[0]
	}
	if t.score, ok = scoreOf(t.call, columns); !ok || p.isVolatile(e) {
		return t, false
	}
	t.values = scoresOf(t.metric)
	for _, wrapper := range slices.Backward(wrappers) {
		if at := slices.IndexFunc(wrapper.Args, columns.usedBy); !p.wrap(&t, wrapper, at) {
			return t, false
		}
	}
	return t, true
}

// wrap applies to t a call that has it as argument at, if that leaves it monotonic.
func (p *planner) wrap(t *trend, call *expr.Expr, at int) bool {
	f, isFloat, isNumeric := call.Func, call.Type.Is(types.Float8), call.Type.Is(types.Numeric)
	switch {
	case len(call.Args) == 1 && builtin.Of(f).CastContext != 0:
		fits := call.Type.Is(types.Float4) && max(-t.values.least, t.values.most) <= math.MaxFloat32
		t.values = t.values.rounded()
		return isFloat || isNumeric || fits
	case !isFloat && !isNumeric:
		return false
	case slices.Contains([]string{"round", "trunc", "floor", "ceil", "ceiling"}, f.Name):
		t.values = t.values.rounded()
		return at == 0 && isConst(call.Args[len(call.Args)-1]) == (len(call.Args) == 2)
	case f.Name == "sqrt":
		t.values = interval{math.Sqrt(t.values.least), math.Sqrt(t.values.most)}
		return isFloat && t.values.least >= 0
	case len(call.Args) == 1 && f.Symbol == "-":
		t.falling, t.values = !t.falling, t.values.negated()
		return true
	case len(call.Args) == 2 && (isFloat || f.Symbol != "/"): // a numeric quotient's scale depends on its operands
		operand, ok := p.operand(t, call.Args[1-at])
		return ok && t.calculate(f.Symbol, at, operand)
	}
	return false
}

func (t *trend) calculate(symbol string, at int, operand interval) bool {
	negative, zero := operand.most < 0, operand == interval{}
	switch {
	case symbol == "+":
		t.values = t.values.plus(operand)
	case symbol == "-" && at == 0:
		t.values = t.values.plus(operand.negated())
	case symbol == "-":
		t.falling, t.values = !t.falling, operand.plus(t.values.negated())
	case symbol == "*" && !zero:
		t.falling, t.values = t.falling != negative, t.values.combined(operand, func(a, b float64) float64 { return a * b })
	case symbol == "/" && !zero && at == 0:
		t.falling, t.values = t.falling != negative, t.values.combined(operand, func(a, b float64) float64 { return a / b })
	case symbol == "/" && !zero && t.values.least >= leastOperand:
		t.falling, t.values = t.falling == negative, t.values.combined(operand, func(a, b float64) float64 { return b / a })
	default:
		return false
	}
	return true
}

// operand returns what is known of the other operand of a wrapper. One that is not a constant is
// taken to be positive, which becomes a condition of t.
func (p *planner) operand(t *trend, e *expr.Expr) (values interval, ok bool) {
	if e.Type.Is(types.Numeric) && isConst(e) {
		value, err := p.Evaluate(expr.NewCall(&builtin.Cast(e.Type, types.Float8.Type).Routine, types.Float8.Type, e))
		if err != nil {
			return values, false
		}
		e = expr.NewConst(value)
	}
	if !e.Type.Is(types.Float8) {
		return values, false
	}
	if isConst(e) {
		v := types.Values[float64](e.Value)[0]
		return interval{v, v}, v == 0 || leastOperand <= math.Abs(v) && math.Abs(v) <= mostOperand
	}
	atMost := &builtin.Functions("float8le")[0].Routine
	t.given = append(t.given,
		expr.NewCall(atMost, types.Bool.Type, expr.NewConst(types.Float8.Column(leastOperand)), e),
		expr.NewCall(atMost, types.Bool.Type, e, expr.NewConst(types.Float8.Column(mostOperand))))
	return interval{leastOperand, mostOperand}, true
}

// radiusOf recognises a condition that holds for the scores on one side of some threshold.
func (p *planner) radiusOf(c *expr.Expr, columns varSet) (s score, r Radius, ok bool) {
	if c.Kind != expr.Call || (c.Func.Comparison&expr.Less == 0) == (c.Func.Comparison&expr.Greater == 0) || p.isVolatile(c) {
		return s, r, false
	}
	varying, _ := partition(c.Args, columns.usedBy)
	if len(varying) != 1 {
		return s, r, false
	}
	t, ok := p.trendOf(varying[0], columns)
	if !ok {
		return s, r, false
	}
	scores := scoresOf(t.metric)
	r = Radius{Score: newVarFor(t.call), Query: t.query, Least: scores.least, Most: scores.most}
	r.Condition = expr.Conjoin(append(t.given, c.Replace(func(e *expr.Expr) *expr.Expr {
		if e == t.call {
			return r.Score
		}
		return nil
	}))...)
	return t.score, r, true
}
