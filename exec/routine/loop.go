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
	var condition *query
	if p.accept("when") {
		condition = p.expression(";")
	}
	return firstOf([]branch{{condition, func(*frame) error { return j }}})
}

// iteration starts a loop. next prepares round i, counted from 0, and reports whether there is one.
type iteration func(f *frame) (next func(i int) (bool, error), err error)

func (p *parser) loop(label string) (what string, run step) {
	defer p.enter(label, true)()
	own, line, setsFound := p.scope, p.currentLine(), p.at("for", "foreach")
	what, start := p.loopHead()
	p.expect("loop")
	body := p.statements("end")
	p.expect("end", "loop")
	p.endLabel(label)
	at := place{line, "at " + what}
	return what, func(f *frame) error {
		next, err := start(f)
		rounds := 0
		for err == nil {
			f.at = &at
			var more bool
			if more, err = next(rounds); !more || err != nil {
				break
			}
			rounds, err = rounds+1, body(f)
			if j := jumpOf(err); j != nil && j.target == own {
				if err = nil; j.exits {
					break
				}
			}
			if f.rounds++; err == nil && f.rounds%roundsPerPoll == 0 {
				err = f.host.Env().Interrupted()
			}
		}
		if setsFound {
			f.setFound(rounds > 0)
		}
		return err
	}
}

func (p *parser) loopHead() (what string, start iteration) {
	while := func(condition *query) iteration {
		return func(f *frame) (func(int) (bool, error), error) {
			return func(int) (bool, error) { return condition.holds(f) }, nil
		}
	}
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
			return "FOR over cursor", p.overCursor(name, source)
		}
		p.position = head
	}
	targets := p.targets()
	p.expect("in")
	return "FOR over SELECT rows", overRows(targets, p.rowSource("loop"))
}

// overCursor declares the loop's variable as a record.
func (p *parser) overCursor(name string, source func(*frame) (Result, error)) iteration {
	slot := p.declare(name)
	return overRows([]target{{slot: slot}}, func(f *frame) (Result, error) {
		f.types[slot].Type = types.Record.Type
		return source(f)
	})
}

func overRows(targets []target, source func(*frame) (Result, error)) iteration {
	return func(f *frame) (func(int) (bool, error), error) {
		result, err := source(f)
		return func(i int) (bool, error) {
			if i > 0 && i == result.Rows {
				return false, nil
			}
			return result.Rows > 0, f.assignRow(targets, result.row(i))
		}, err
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
	return func(f *frame) (func(int) (bool, error), error) {
		values := [3]int64{2: 1}
		for i, bound := range bounds {
			v, valid, err := evaluate(f, bound, types.Int4)
			if err != nil {
				return nil, err
			}
			if values[i] = int64(v); !valid {
				return nil, pgerr.New(pgerr.NullValueNotAllowed, "%s of FOR loop cannot be null", [...]string{"lower bound", "upper bound", "BY value"}[i])
			}
		}
		if values[2] <= 0 {
			return nil, pgerr.New(pgerr.InvalidParameterValue, "BY value of FOR loop must be greater than zero")
		}
		return func(i int) (bool, error) {
			v := values[0] + direction*values[2]*int64(i)
			define(f, slot, types.Int4, int32(v))
			return direction*v <= direction*values[1], nil
		}, nil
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
	return func(f *frame) (func(int) (bool, error), error) {
		items, err := f.arrayItems(source, slice)
		return func(i int) (bool, error) {
			if i == items.Len() {
				return false, nil
			}
			if len(targets) > 1 && isRow(items.Type) && !items.IsNull(i) {
				return true, f.assignRow(targets, types.Values[types.Row](items)[i])
			}
			return true, f.assignAt(targets[0], items, i)
		}, err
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
		return array.Elements, nil
	}
	rank, _, err := evaluate(f, slice, types.Int4)
	if err != nil || rank == 0 {
		return array.Elements, err
	}
	if rank < 0 || int(rank) > len(array.Dims) {
		return nil, pgerr.New(pgerr.ArraySubscriptError, "slice dimension (%d) is out of the valid range 0..%d", rank, len(array.Dims))
	}
	dims, items := array.Dims[len(array.Dims)-int(rank):], value.Type.NewColumn(0)
	size, err := types.CountElements(dims)
	for lo := 0; err == nil && lo < array.Elements.Len(); lo += size {
		types.Append(items, types.Array{Elements: array.Elements.Slice(lo, lo+size), Dims: dims})
	}
	return items, err
}
