package typing

import (
	"fmt"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/pgflat/pgflat/functions"
	"github.com/pgflat/pgflat/functions/builtin"
	"github.com/pgflat/pgflat/internal/expr"
	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/internal/types"
	"github.com/pgflat/pgflat/sql/bind/internal/build"
	"github.com/pgflat/pgflat/sql/bind/internal/resolve"
	"github.com/pgflat/pgflat/sql/coerce"
)

// Operator is the name of an operator, and where it was written.
type Operator struct {
	resolve.QualifiedName
	At int32
}

// Symbol returns an operator without a schema.
func Symbol(name string, at int32) Operator { return Operator{resolve.QualifiedName{Name: name}, at} }

// OperatorName reads one that may have a schema.
func (cl *Caller) OperatorName(parts []*pg.Node, at int32) Operator {
	return Operator{cl.names.Qualify(parts, at), at}
}

// FindOperator chooses the overload for one or two operands.
func (cl *Caller) FindOperator(op Operator, args ...*types.Type) *functions.Builtin {
	if f := cl.exactOperator(op, args); f != nil {
		return f
	}
	var candidates []coerce.Candidate
	for _, f := range builtin.Operators(op.Name) {
		if len(f.Args) == len(args) && coerce.Accepts(f.Args, args) && cl.names.Sees(f.Extension, op.Schema) {
			candidates = append(candidates, coerce.Candidate{Builtin: f, Params: f.Args})
		}
	}
	if candidates = coerce.Narrow(candidates, args); len(candidates) != 1 {
		panic(unresolvedOperator(op, args, len(candidates) > 1))
	}
	return candidates[0].Builtin
}

// exactOperator takes an unknown operand to have the type of the other.
func (cl *Caller) exactOperator(op Operator, args []*types.Type) *functions.Builtin {
	first, last := args[0], args[len(args)-1]
	if first.Is(types.Unknown) {
		first, last = last.Underlying(), last.Underlying()
	} else if last.Is(types.Unknown) {
		first, last = first.Underlying(), first.Underlying()
	}
	for _, f := range builtin.Operators(op.Name) {
		if len(f.Args) == len(args) && f.Args[0].OID == first.OID && f.Args[len(args)-1].OID == last.OID && cl.names.Sees(f.Extension, op.Schema) {
			return f
		}
	}
	return nil
}

func unresolvedOperator(op Operator, args []*types.Type, ambiguous bool) *pgerr.Error {
	signature := fmt.Sprintf("%s %s", op.QualifiedName, args[len(args)-1])
	hint := "No operator matches the given name and argument type. You might need to add an explicit type cast."
	if len(args) == 2 {
		signature = fmt.Sprintf("%s %s", args[0], signature)
		hint = "No operator matches the given name and argument types. You might need to add explicit type casts."
	}
	if ambiguous {
		return pgerr.New(pgerr.AmbiguousFunction, "operator is not unique: %s", signature).At(op.At).
			WithHint("Could not choose a best candidate operator. You might need to add explicit type casts.")
	}
	return pgerr.New(pgerr.UndefinedFunction, "operator does not exist: %s", signature).At(op.At).WithHint("%s", hint)
}

// Operate returns the call of an operator on one or two operands.
func (cl *Caller) Operate(op Operator, args ...*expr.Expr) *expr.Expr {
	f := cl.FindOperator(op, TypesOf(args)...)
	call := cl.apply(f, f.Args, args)
	if f.Via != nil {
		return cl.Operate(Symbol(op.Name, op.At), cl.casts.widened(args, f.Via)...)
	}
	if f.Comparison != 0 && f.Args[0].Is(types.Record) {
		checkComparable(args[0].Type, args[1].Type)
	}
	return call.At(op.At)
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

// Quantified returns left op ANY (array) or left op ALL (array).
func (cl *Caller) Quantified(kind expr.Kind, op Operator, left, array *expr.Expr) *expr.Expr {
	elementType := types.Unknown.Type
	if !IsUnknown(array) {
		array = build.Underlying(array)
		if elementType = array.Type.Elem; elementType == nil {
			panic(pgerr.New(pgerr.WrongObjectType, "op ANY/ALL (array) requires array on right side").At(op.At))
		}
	}
	// The operator is resolved on a stand-in for the element, to learn which types it takes.
	f := cl.FindOperator(op, left.Type, elementType)
	if !f.Result.Is(types.Bool) {
		panic(pgerr.New(pgerr.WrongObjectType, "op ANY/ALL (array) requires operator to yield boolean").At(op.At))
	}
	if IsUnknown(array) {
		in, _ := coerce.Instantiate(f.Args, []*types.Type{left.Type, elementType})
		elementType = in.Actual(f.Args[1])
		array = cl.casts.Implicitly(array, coerce.ArrayOf(elementType, op.At))
	}
	element := expr.NewVar("element", elementType, types.NoTypmod)
	call := cl.Operate(op, left, element)
	if converted := call.Args[1]; converted != element {
		array = mapElements(array, coerce.ArrayOf(converted.Type, op.At), func(v *expr.Expr) *expr.Expr { return build.Substitute(converted, element, v) })
	}
	e := expr.New(kind, types.Bool.Type, call.Args[0], array)
	e.Func = call.Func
	return e
}
