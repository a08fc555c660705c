package plan

import (
	"slices"

	"github.com/pgflat/pgflat/internal/expr"
	"github.com/pgflat/pgflat/internal/lists"
	"github.com/pgflat/pgflat/internal/types"
)

func (p *lowering) lowerAll(exprs []*expr.Expr) []*expr.Expr { return lists.Map(exprs, p.lower) }

// lower returns a bound expression in the plan's variables, with its constant parts computed. As in
// PostgreSQL, a constant part that fails makes the statement fail, unless a constant guards it.
func (p *lowering) lower(e *expr.Expr) *expr.Expr {
	if e == nil {
		return nil
	}
	switch e.Kind {
	case expr.Const:
		return e
	case expr.Param:
		if len(p.inlining) > 0 {
			return p.arguments[e.Index]
		}
		return e
	case expr.Var:
		if v := p.vars[e.ID]; v != nil {
			p.noteRead(v)
			return v
		}
		return e // bound by an enclosing Let or MapArray
	}
	p.descend()
	defer p.ascend()
	switch e.Kind {
	case expr.Subquery:
		return p.subquery(e)
	case expr.And, expr.Or:
		return logic(e, p.lower)
	case expr.Case:
		return p.asIndexed(p.lowerCase(e))
	case expr.Coalesce:
		return p.asIndexed(p.lowerCoalesce(e))
	case expr.Let:
		return p.lowerLet(e)
	default:
		p.checkCall(e.Func)
		return p.asIndexed(p.fold(e.MapArgs(p.lower)))
	}
}

func isConst(e *expr.Expr) bool { return e.Kind == expr.Const }

func isNull(e *expr.Expr) bool { return isConst(e) && e.Value.IsNull(0) }

func isBool(e *expr.Expr, v bool) bool {
	return isConst(e) && !isNull(e) && types.Values[bool](e.Value)[0] == v
}

// constantCount returns the value of a LIMIT or OFFSET that is a constant.
func constantCount(e *expr.Expr) (count int64, known bool) {
	if e == nil || !isConst(e) || isNull(e) {
		return 0, false
	}
	return types.Values[int64](e.Value)[0], true
}

// fold computes e if its arguments, already folded, decide it.
func (p *inspector) fold(e *expr.Expr) *expr.Expr {
	switch {
	case e.Func != nil && e.Func.Class != expr.Scalar:
		return e
	case e.Kind == expr.Call && e.Func.Strict && slices.ContainsFunc(e.Args, isNull):
		return expr.NewConst(e.Type.Null())
	case e.Kind == expr.Not && e.Args[0].Kind == expr.Not:
		return e.Args[0].Args[0]
	case p.err != nil || p.foldsNothing || !isComputable(e):
		return e
	}
	value, err := p.Evaluate(e)
	if err != nil {
		p.fail(err)
		return e
	}
	return expr.NewConst(value.As(e.Type))
}

// isComputable reports whether e gives the same value in every execution.
func isComputable(e *expr.Expr) bool {
	if e.Kind == expr.MapArray {
		return isConst(e.Args[0]) && !e.Args[1].Contains(varies) && varSet{}.covers(e)
	}
	return !varies(e) && !slices.ContainsFunc(e.Args, func(arg *expr.Expr) bool { return !isConst(arg) })
}

func varies(e *expr.Expr) bool { return e.Kind == expr.Param || isMutable(e) }

// isMutable reports whether a node may give another value for the same arguments. Conversion through
// text may depend on settings.
func isMutable(e *expr.Expr) bool {
	return e.Kind == expr.ViaText || e.Kind == expr.Subplan || e.Func != nil && e.Func.Volatility != expr.Immutable
}

// FoldsGivenParams reports whether a bound expression would become a constant if its parameters were.
func FoldsGivenParams(e *expr.Expr) bool {
	return !e.Contains(func(e *expr.Expr) bool {
		return isMutable(e) || e.Kind == expr.Subquery || e.Func != nil && e.Func.Class != expr.Scalar
	}) && varSet{}.covers(e)
}

// rebuilt returns e with other arguments, or the only one.
func rebuilt(e *expr.Expr, args []*expr.Expr) *expr.Expr {
	if len(args) == 1 {
		return args[0]
	}
	return expr.New(e.Kind, e.Type, args...)
}

// logic returns an AND or OR with its arguments converted, as far as the first that decides it.
func logic(e *expr.Expr, convert func(*expr.Expr) *expr.Expr) *expr.Expr {
	decisive := e.Kind == expr.Or
	var args []*expr.Expr
	for _, arg := range e.Args {
		switch arg = convert(arg); {
		case isBool(arg, decisive):
			return arg
		case arg.Kind == e.Kind:
			args = append(args, arg.Args...)
		case !isBool(arg, !decisive):
			args = append(args, arg)
		}
	}
	if len(args) == 0 {
		return expr.NewBool(!decisive)
	}
	return rebuilt(e, args)
}

func (p *lowering) lowerCase(e *expr.Expr) *expr.Expr {
	var args []*expr.Expr
	rest := e.Args
	for ; len(rest) > 1; rest = rest[2:] {
		switch condition := p.lower(rest[0]); {
		case isBool(condition, true):
			return rebuilt(e, append(args, p.lower(rest[1])))
		case !isConst(condition):
			args = append(args, condition, p.lower(rest[1]))
		}
	}
	return rebuilt(e, append(args, p.lower(rest[0])))
}

func (p *lowering) lowerCoalesce(e *expr.Expr) *expr.Expr {
	var args []*expr.Expr
	for _, arg := range e.Args {
		if arg = p.lower(arg); isNull(arg) {
			continue
		}
		if args = append(args, arg); isConst(arg) {
			break
		}
	}
	if len(args) == 0 {
		return expr.NewConst(e.Type.Null())
	}
	return rebuilt(e, args)
}

// lowerLet inlines a value that costs nothing to repeat.
func (p *lowering) lowerLet(e *expr.Expr) *expr.Expr {
	value := p.lower(e.Args[0])
	outer := p.vars[e.ID] // a domain's check may be nested within itself
	defer func() { p.vars[e.ID] = outer }()
	if len(value.Args) == 0 && value.Func == nil {
		p.vars[e.ID] = value
		return p.lower(e.Args[1])
	}
	v := newVarFor(value)
	p.vars[e.ID] = v
	let := expr.New(expr.Let, e.Type, value, p.lower(e.Args[1]))
	let.ID = v.ID
	return let
}
