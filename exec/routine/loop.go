package routine

import (
	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/internal/types"
)

// jump is EXIT or CONTINUE on its way to a loop or block, or RETURN.
type jump struct {
	target *scope
	exits  bool
}

var errReturn = new(jump)

func (*jump) Error() string { return "EXIT, CONTINUE or RETURN" }

// jumpOf returns the jump that err is, or nil.
func jumpOf(err error) *jump {
	j, _ := err.(*jump) //nolint:errorlint // nothing wraps one
	return j
}

// roundsPerPoll is how often loops poll for cancellation. Whatever is slow in them polls for itself.
const roundsPerPoll = 16

func (p *parser) jump(verb string) step {
	j, label := &jump{target: p.scope, exits: verb == "EXIT"}, ""
	if !p.at("when", ";") {
		label = p.name()
	}
	for j.target != nil && (label == "" && !j.target.isLoop || label != "" && j.target.label != label) {
		j.target = j.target.parent
	}
	switch {
	case label != "" && (j.target == nil || j.target.parent == nil):
		panic(pgerr.New(pgerr.SyntaxError, `there is no label "%s" attached to any block or loop enclosing this statement`, label))
	case j.target == nil && j.exits:
		panic(pgerr.New(pgerr.SyntaxError, "EXIT cannot be used outside a loop, unless it has a label"))
	case j.target == nil:
		panic(pgerr.New(pgerr.SyntaxError, "CONTINUE cannot be used outside a loop"))
	case !j.exits && !j.target.isLoop:
		panic(pgerr.New(pgerr.SyntaxError, `block label "%s" cannot be used in CONTINUE`, label))
	}
	if j.exits || label != "" {
		p.exits++
	}
	var condition *query
	if p.accept("when") {
		condition = p.expression(";")
	}
	return firstOf([]branch{{condition, func(*frame) error { return j }}})
}

// loop is the body of a loop, and where it stands.
type loop struct {
	own  *scope
	at   place
	body step
	Loop
	// mayCommit is set if the body may end the transaction.
	mayCommit bool
}

const forOverCursor = "FOR over cursor"

// iteration runs the rounds of a loop until one fails or jumps, and reports whether there was any.
type iteration func(f *frame, l *loop) (ran bool, err error)

func (p *parser) loop(label string) (what string, run step) {
	defer p.enter(label, true)()
	line, setsFound := p.currentLine(), p.at("for", "foreach")
	what, iterate := p.loopHead()
	p.expect("loop")
	commits, exits := p.commits, p.exits
	l := &loop{own: p.scope, at: place{line, "at " + what}, body: p.statements("end")}
	l.mayCommit, l.Loop = p.commits > commits, Loop{MayExit: p.exits > exits, OverCursor: what == forOverCursor}
	p.expect("end", "loop")
	p.endLabel(label)
	return what, func(f *frame) error {
		ran, err := iterate(f, l)
		if setsFound {
			f.setFound(ran)
		}
		if j := jumpOf(err); j != nil && j.target == l.own {
			return nil
		}
		return err
	}
}

// round runs the body once.
func (l *loop) round(f *frame) error {
	if err := l.body(f); err != nil {
		if j := jumpOf(err); j == nil || j.target != l.own || j.exits {
			return err
		}
	}
	if f.at, f.rounds = &l.at, f.rounds+1; f.rounds%roundsPerPoll != 0 {
		return nil
	}
	return f.host.Env().Interrupted()
}

//go:noinline
func while(condition *query) iteration {
	return func(f *frame, l *loop) (bool, error) {
		for {
			holds, err := condition.holds(f)
			if holds {
				err = l.round(f)
			}
			if !holds || err != nil {
				return true, err
			}
		}
	}
}

func (p *parser) loopHead() (what string, iterate iteration) {
	switch {
	case p.accept("while"):
		return "WHILE", while(p.expression("loop"))
	case p.accept("foreach"):
		return "FOREACH over array", p.overArray()
	case !p.accept("for"):
		return "LOOP", while(nil)
	}
	head := p.position
	p.span("..", "loop")
	isRange := p.at("..")
	if p.position = head; isRange {
		return "FOR with integer loop variable", p.overIntegers()
	}
	if p.ahead(1).Is("in") {
		name := p.name()
		p.position++
		if source := p.cursorRows(); source != nil {
			return forOverCursor, p.overCursor(name, source)
		}
		p.position = head
	}
	targets := p.targets()
	p.expect("in")
	return "FOR over SELECT rows", overRows(targets, p.rowSource("loop"))
}

// overCursor declares the loop's variable as a record.
func (p *parser) overCursor(name string, source rowSource) iteration {
	slot := p.declare(name)
	return overRows([]target{{slot: slot}}, func(f *frame) (*query, *frame, error) {
		f.types[slot].Type = types.Record.Type
		return source(f)
	})
}

//go:noinline
func overRows(targets []target, source rowSource) iteration {
	return func(f *frame, l *loop) (ran bool, err error) {
		q, params, err := source(f)
		if err != nil {
			return false, err
		}
		err = q.each(params, l, func(part Result) error {
			if f.unsettle(); part.Rows == 0 {
				return f.assignRow(targets, f.row(part, 0))
			}
			for i := range part.Rows {
				if err := f.assignRow(targets, f.row(part, i)); err != nil {
					return err
				}
				ran = true
				if err := l.round(f); err != nil {
					return err
				}
			}
			return nil
		})
		f.unsettle()
		return ran, err
	}
}

func (p *parser) overIntegers() iteration {
	name := p.name()
	p.expect("in")
	direction := int64(1)
	if p.accept("reverse") {
		direction = -1
	}
	// The bounds do not see the loop's variable.
	own := p.scope
	p.scope = own.parent
	bounds := []*query{p.expression("..")}
	p.expect("..")
	if bounds = append(bounds, p.expression("by", "loop")); p.accept("by") {
		bounds = append(bounds, p.expression("loop"))
	}
	p.scope = own
	slot := p.declare(name)
	return func(f *frame, l *loop) (ran bool, err error) {
		values := [3]int64{2: 1}
		for i, bound := range bounds {
			v, valid, err := evaluate(f, bound, types.Int4)
			if err != nil {
				return false, err
			}
			if values[i] = int64(v); !valid {
				return false, pgerr.New(pgerr.NullValueNotAllowed, "%s of FOR loop cannot be null", [...]string{"lower bound", "upper bound", "BY value"}[i])
			}
		}
		if values[2] <= 0 {
			return false, pgerr.New(pgerr.InvalidParameterValue, "BY value of FOR loop must be greater than zero")
		}
		define(f, slot, types.Int4, 0)
		variable, counter := f.values[slot], &types.Values[int32](f.values[slot])[0]
		for v := values[0]; err == nil && direction*v <= direction*values[1]; v += direction * values[2] {
			variable.ClearNulls()
			*counter = int32(v)
			ran, err = true, l.round(f)
		}
		return ran, err
	}
}

func (p *parser) overArray() iteration {
	targets := p.targets()
	var slice *query
	if p.accept("slice") {
		slice = p.expression("in")
	}
	p.expect("in", "array")
	source := p.expression("loop")
	return func(f *frame, l *loop) (ran bool, err error) {
		items, err := f.arrayItems(source, slice)
		for i := 0; err == nil && i < items.Len(); i++ {
			if len(targets) > 1 && isRow(items.Type) && !items.IsNull(i) {
				err = f.assignRow(targets, types.Values[types.Row](items)[i])
			} else {
				err = f.assignAt(targets[0], items, i)
			}
			if err == nil {
				ran, err = true, l.round(f)
			}
		}
		return ran, err
	}
}

// arrayItems returns the elements of an array or, given their rank, its subarrays.
func (f *frame) arrayItems(source, slice *query) (*types.Column, error) {
	value, err := source.value(f)
	switch {
	case err != nil:
		return nil, err
	case value.IsNull(0):
		return nil, pgerr.New(pgerr.NullValueNotAllowed, "FOREACH expression must not be null")
	case value.Type.Underlying().Elem == nil:
		return nil, pgerr.New(pgerr.DatatypeMismatch, "FOREACH expression must yield an array, not type %s", value.Type)
	}
	array := types.Values[types.Array](value)[0]
	if slice == nil {
		return array.Elements(), nil
	}
	rank, _, err := evaluate(f, slice, types.Int4)
	if err != nil || rank == 0 {
		return array.Elements(), err
	}
	if rank < 0 || int(rank) > array.Rank() {
		return nil, pgerr.New(pgerr.ArraySubscriptError, "slice dimension (%d) is out of the valid range 0..%d", rank, array.Rank())
	}
	dims, items := array.Dims()[array.Rank()-int(rank):], value.Type.NewColumn(0)
	size, err := types.CountElements(dims)
	for lo := 0; err == nil && lo < array.Len(); lo += size {
		types.Append(items, array.Part(lo, lo+size).Shaped(dims...))
	}
	return items, err
}
