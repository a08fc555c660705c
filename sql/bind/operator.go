package bind

import (
	"fmt"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/pgflat/pgflat/functions"
	"github.com/pgflat/pgflat/functions/builtin"
	"github.com/pgflat/pgflat/internal/expr"
	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/internal/types"
	"github.com/pgflat/pgflat/sql/coerce"
)

// operator is the name of an operator, and where it was written.
type operator struct {
	qualifiedName
	at int32
}

func symbol(name string, at int32) operator { return operator{qualifiedName{name: name}, at} }

func (b *caller) operatorName(parts []*pg.Node, at int32) operator {
	return operator{b.qualified(parts, at), at}
}

// findOperator chooses the overload for one or two operands.
func (b *caller) findOperator(op operator, args ...*types.Type) *functions.Builtin {
	if f := b.exactOperator(op, args); f != nil {
		return f
	}
	var candidates []coerce.Candidate
	for _, f := range builtin.Operators(op.name) {
		if len(f.Args) == len(args) && coerce.Accepts(f.Args, args) && b.sees(f.Extension, op.schema) {
			candidates = append(candidates, coerce.Candidate{Builtin: f, Params: f.Args})
		}
	}
	if candidates = coerce.Narrow(candidates, args); len(candidates) != 1 {
		panic(unresolvedOperator(op, args, len(candidates) > 1))
	}
	return candidates[0].Builtin
}

// exactOperator takes an unknown operand to have the type of the other.
func (b *caller) exactOperator(op operator, args []*types.Type) *functions.Builtin {
	first, last := args[0], args[len(args)-1]
	if first.Is(types.Unknown) {
		first, last = last.Underlying(), last.Underlying()
	} else if last.Is(types.Unknown) {
		first, last = first.Underlying(), first.Underlying()
	}
	for _, f := range builtin.Operators(op.name) {
		if len(f.Args) == len(args) && f.Args[0].OID == first.OID && f.Args[len(args)-1].OID == last.OID && b.sees(f.Extension, op.schema) {
			return f
		}
	}
	return nil
}

func unresolvedOperator(op operator, args []*types.Type, ambiguous bool) *pgerr.Error {
	signature := fmt.Sprintf("%s %s", op.qualifiedName, args[len(args)-1])
	hint := "No operator matches the given name and argument type. You might need to add an explicit type cast."
	if len(args) == 2 {
		signature = fmt.Sprintf("%s %s", args[0], signature)
		hint = "No operator matches the given name and argument types. You might need to add explicit type casts."
	}
	if ambiguous {
		return errorAt(op.at, pgerr.AmbiguousFunction, "operator is not unique: %s", signature).
			WithHint("Could not choose a best candidate operator. You might need to add explicit type casts.")
	}
	return errorAt(op.at, pgerr.UndefinedFunction, "operator does not exist: %s", signature).WithHint("%s", hint)
}

// operate returns the call of an operator on one or two operands.
func (b *caller) operate(op operator, args ...*expr.Expr) *expr.Expr {
	f := b.findOperator(op, typesOf(args)...)
	call := b.apply(f, f.Args, args)
	if f.Via != nil {
		return b.operate(symbol(op.name, op.at), b.widened(args, f.Via)...)
	}
	if f.Comparison != 0 && f.Args[0].Is(types.Record) {
		checkComparable(args[0].Type, args[1].Type)
	}
	return located(call, op.at)
}

// checkComparable fails unless two row types have fields of the same types, as far as is known.
func checkComparable(left, right *types.Type) {
	if left == types.Record.Type || right == types.Record.Type {
		return
	}
	for i := range min(len(left.Fields), len(right.Fields)) {
		if l, r := left.Fields[i].Type, right.Fields[i].Type; !l.Is(r) {
			panic(pgerr.New(pgerr.DatatypeMismatch, "cannot compare dissimilar column types %s and %s at record column %d", l, r, i+1))
		}
	}
	if len(left.Fields) != len(right.Fields) {
		panic(pgerr.New(pgerr.DatatypeMismatch, "cannot compare record types with different numbers of columns"))
	}
}

// quantified returns left op ANY (array) or left op ALL (array).
func (b *caller) quantified(kind expr.Kind, op operator, left, array *expr.Expr) *expr.Expr {
	elementType := types.Unknown.Type
	if !isUnknown(array) {
		array = underlying(array)
		if elementType = array.Type.Elem; elementType == nil {
			panic(errorAt(op.at, pgerr.WrongObjectType, "op ANY/ALL (array) requires array on right side"))
		}
	}
	// The operator is resolved on a stand-in for the element, to learn which types it takes.
	f := b.findOperator(op, left.Type, elementType)
	if !f.Result.Is(types.Bool) {
		panic(errorAt(op.at, pgerr.WrongObjectType, "op ANY/ALL (array) requires operator to yield boolean"))
	}
	if isUnknown(array) {
		in, _ := coerce.Instantiate(f.Args, []*types.Type{left.Type, elementType})
		elementType = in.Actual(f.Args[1])
		array = b.implicitly(array, coerce.ArrayOf(elementType, op.at))
	}
	element := expr.NewVar("element", elementType, types.NoTypmod)
	call := b.operate(op, left, element)
	if converted := call.Args[1]; converted != element {
		array = mapElements(array, coerce.ArrayOf(converted.Type, op.at), func(v *expr.Expr) *expr.Expr { return substitute(converted, element, v) })
	}
	e := expr.New(kind, types.Bool.Type, call.Args[0], array)
	e.Func = call.Func
	return e
}
