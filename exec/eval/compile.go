package eval

import (
	"fmt"
	"slices"

	"github.com/pgflat/pgflat/internal/expr"
	"github.com/pgflat/pgflat/internal/types"
)

// Compile prepares e for batches whose columns are the variables in layout. Its other variables
// must have been declared. A nil e gives nil.
func (s *Scope) Compile(e *expr.Expr, layout []*expr.Expr) *Expr {
	if e == nil {
		return nil
	}
	switch e.Kind {
	case expr.Const:
		return constant(e.Type, e.Value)
	case expr.Param:
		return newInvariant(e.Type, &invariant{watch: Watch{scope: s}, compute: func([]*types.Column, types.Selection) (*types.Column, error) {
			return s.Params[e.Index], nil
		}})
	case expr.Var:
		return s.variable(e, layout)
	}
	mark := s.Mark()
	compiled := s.compound(e, layout)
	if compiled.firstInput != noInput {
		return compiled
	}
	return newInvariant(e.Type, &invariant{compute: compiled.step, watch: s.Since(mark)})
}

// CompileList is Compile for several expressions.
func (s *Scope) CompileList(exprs, layout []*expr.Expr) *List {
	return newList(s.compileAll(exprs, layout))
}

// compiledPerPoll expressions take a few milliseconds.
const compiledPerPoll = 4096

func (s *Scope) compileAll(exprs, layout []*expr.Expr) []*Expr {
	compiled := make([]*Expr, len(exprs))
	next := 0 // long lists mostly pass their input on in its order, and searching for each would be quadratic
	for i, e := range exprs {
		if i%compiledPerPoll == compiledPerPoll-1 {
			s.Poll()
		}
		if e != nil && Position(layout[next:min(next+1, len(layout))], e) == 0 {
			compiled[i] = inputAt(e.Type, next)
		} else {
			compiled[i] = s.Compile(e, layout)
		}
		if e != nil && e.Kind == expr.Var && compiled[i].isInput {
			next = compiled[i].firstInput + 1
		}
	}
	return compiled
}

// Position returns where in layout the variable e is, or -1 if it is not there or not a variable.
func Position(layout []*expr.Expr, e *expr.Expr) int {
	if e.Kind != expr.Var {
		return -1
	}
	return slices.IndexFunc(layout, func(v *expr.Expr) bool { return v.ID == e.ID })
}

func inputAt(t *types.Type, at int) *Expr {
	return &Expr{Type: t, firstInput: at, isInput: true, step: func(columns []*types.Column, _ types.Selection) (*types.Column, error) {
		return columns[at], nil
	}}
}

func (s *Scope) variable(e *expr.Expr, layout []*expr.Expr) *Expr {
	if at := Position(layout, e); at >= 0 {
		return inputAt(e.Type, at)
	}
	v := s.Use(e)
	return newInvariant(e.Type, &invariant{value: v.value, variable: v, watch: Watch{scope: s, variables: []*Variable{v}}})
}

func (s *Scope) compound(e *expr.Expr, layout []*expr.Expr) *Expr {
	switch e.Kind {
	case expr.Let:
		return s.let(e, layout)
	case expr.MapArray:
		return s.mapArray(e, layout)
	case expr.Call:
		e = chained(e)
	case expr.ArrayOf:
		if isPlainList(e) {
			return s.plainList(e)
		}
	}
	args := s.compileAll(e.Args, layout)
	if len(args) > manyArguments {
		s.pollAmong(args)
	}
	compiled := &Expr{Type: e.Type, firstInput: noInput, step: s.step(e, args)}
	for _, arg := range args {
		compiled.firstInput = min(compiled.firstInput, arg.firstInput)
	}
	if s.NoteCall(e.Func) {
		compiled.firstInput = volatileInput
	}
	if e.Kind == expr.And {
		compiled.conjuncts = args
	}
	return compiled
}

func (s *Scope) step(e *expr.Expr, args []*Expr) Step {
	switch e.Kind {
	case expr.And, expr.Or:
		return connective(args, e.Kind == expr.Or)
	case expr.Case:
		return choose(e.Type, args)
	case expr.Coalesce:
		return coalesce(e.Type, args)
	case expr.Require:
		return requirement(newList(args), e.Failure)
	case expr.Relabel:
		return relabel(e.Type, args[0])
	}
	return s.operation(e, args).over(newList(args), e.Type)
}

// operation returns the operation of a node that is none of those that step has an arm for.
func (s *Scope) operation(e *expr.Expr, args []*Expr) operation {
	paced := func(o operation) operation { return s.paced(o, Types(e.Args), e.Type, nil) }
	switch e.Kind {
	case expr.Call:
		return s.call(e)
	case expr.Not:
		return strict(not)
	case expr.IsNull:
		return lenient(isNull)
	case expr.Distinct:
		return paced(lenient(isDistinct))
	case expr.Greatest:
		return paced(lenient(extreme(1)))
	case expr.Least:
		return paced(lenient(extreme(-1)))
	case expr.ViaText:
		return s.viaText(e.Args[0].Type, e.Type)
	case expr.Fit:
		return paced(strict(fit(e.Typmod, e.Explicit)))
	case expr.ArrayOf:
		return paced(lenient(arrayOf(e)))
	case expr.Element:
		return operation{kernel: element, strict: true, newDirect: directElement}
	case expr.Slice:
		return paced(strict(slice))
	case expr.SetElement:
		return paced(lenient(s.assign(setElement)))
	case expr.SetSlice:
		return paced(lenient(s.assign(setSlice)))
	case expr.AnyOf, expr.AllOf:
		return lenient(s.quantified(e, args[1].invariant))
	case expr.RowOf:
		return lenient(new(rowMaker).run)
	case expr.Field:
		return field(e.Index)
	case expr.FieldsNull:
		return lenient(fieldsNull(e.Index == 1))
	case expr.Subplan:
		return lenient(s.Subplan(e, args))
	}
	panic(fmt.Sprintf("eval: expression of kind %d in a plan", e.Kind))
}

// let evaluates its body over the input and one more column.
func (s *Scope) let(e *expr.Expr, layout []*expr.Expr) *Expr {
	at, value := len(layout), s.Compile(e.Args[0], layout)
	inner := append(slices.Clone(layout), &expr.Expr{Kind: expr.Var, ID: e.ID})
	if shadowed := Position(layout, inner[at]); shadowed >= 0 {
		inner[shadowed] = &expr.Expr{}
	}
	body := s.Compile(e.Args[1], inner)
	extended := make([]*types.Column, at+1)
	compiled := &Expr{Type: e.Type, firstInput: value.firstInput}
	if body.firstInput < at {
		compiled.firstInput = min(value.firstInput, body.firstInput)
	}
	compiled.step = func(columns []*types.Column, rows types.Selection) (_ *types.Column, err error) {
		copy(extended, columns)
		if extended[at], err = value.step(columns, rows); err != nil {
			return nil, err
		}
		return body.step(extended, rows)
	}
	return compiled
}
