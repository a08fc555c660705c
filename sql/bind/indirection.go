package bind

import (
	"cmp"
	"math"
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/pgflat/pgflat/functions"
	"github.com/pgflat/pgflat/internal/expr"
	"github.com/pgflat/pgflat/internal/jsonb"
	"github.com/pgflat/pgflat/internal/lists"
	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/internal/types"
	"github.com/pgflat/pgflat/sql/bind/internal/build"
	"github.com/pgflat/pgflat/sql/bind/internal/typing"
	"github.com/pgflat/pgflat/sql/coerce"
	"github.com/pgflat/pgflat/sql/parse"
)

// follow applies a path of subscripts and field names to e.
func (b *exprBinder) follow(e *expr.Expr, path []*pg.Node) *expr.Expr {
	checkPathLength(path)
	for len(path) > 0 {
		var subscripts []*pg.A_Indices
		switch subscripts, path = leadingSubscripts(path); {
		case subscripts != nil:
			e = b.subscripted(e, subscripts).fetch()
		case path[0].GetAStar() != nil:
			panic(pgerr.New(pgerr.FeatureNotSupported, `row expansion via "*" is not supported here`).At(e.Location()))
		default:
			e, path = b.selectField(e, parse.Word(path[0])), path[1:]
		}
	}
	return e
}

// checkPathLength bounds a list that is flat in the parse tree and nested once bound.
func checkPathLength(path []*pg.Node) {
	if len(path) > typing.MaxArguments {
		panic(pgerr.TooDeep())
	}
}

func leadingSubscripts(path []*pg.Node) (subscripts []*pg.A_Indices, rest []*pg.Node) {
	for ; len(path) > 0 && path[0].GetAIndices() != nil; path = path[1:] {
		subscripts = append(subscripts, path[0].GetAIndices())
	}
	return subscripts, path
}

func (b *exprBinder) selectField(row *expr.Expr, name string) *expr.Expr {
	at := row.Location()
	if i := build.FieldIndex(row.Type, name); i >= 0 {
		return b.scopes.Field(row, i)
	}
	if call := b.calls.Attribute(name, row, at); call != nil {
		return call
	}
	switch it := b.scopes.ItemOfRow(row); {
	case it != nil:
		panic(pgerr.New(pgerr.UndefinedColumn, "column %s.%s does not exist", it.Name, name).At(at))
	case row.Type.Is(types.Record):
		panic(pgerr.New(pgerr.UndefinedColumn, `could not identify column "%s" in record data type`, name).At(at))
	case coerce.IsRow(row.Type):
		panic(pgerr.New(pgerr.UndefinedColumn, `column "%s" not found in data type %s`, name, row.Type).At(at))
	}
	panic(pgerr.New(pgerr.WrongObjectType, "column notation .%s applied to type %s, which is not a composite type", name, row.Type).At(at))
}

func (b *exprBinder) allFields(row *expr.Expr) []expr.Output {
	if row.Type == types.Record.Type {
		panic(pgerr.New(pgerr.WrongObjectType, "record type has not been registered"))
	}
	if !coerce.IsRow(row.Type) {
		panic(pgerr.New(pgerr.WrongObjectType, "type %s is not composite", row.Type))
	}
	var outputs []expr.Output
	for i, f := range row.Type.Underlying().Fields {
		e := b.scopes.Field(row, i)
		if e.Contains(func(*expr.Expr) bool { b.repeatedNodes++; return b.repeatedNodes > maxRepeatedNodes }) {
			panic(pgerr.TooDeep())
		}
		outputs = append(outputs, b.scopes.Output(f.Name, e))
	}
	return outputs
}

// place is a part of an array or jsonb value that subscripts select.
type place struct {
	fetch func() *expr.Expr
	// store returns the whole value with the part replaced.
	store func(part *expr.Expr) *expr.Expr
}

func (b *exprBinder) subscripted(container *expr.Expr, subscripts []*pg.A_Indices) place {
	container = build.Underlying(container)
	switch {
	case container.Type.Elem != nil:
		if !container.Type.IsArray() {
			container = build.Relabel(container, container.Type.Elem.Array, types.NoTypmod)
		}
		return b.arrayPlace(container, subscripts)
	case container.Type.Is(types.JSONB):
		return b.jsonbPlace(container, subscripts)
	case container.Type.Is(types.Name):
		return b.namePlace(container, subscripts)
	}
	panic(pgerr.New(pgerr.DatatypeMismatch,
		"cannot subscript type %s because it does not support subscripting", container.Type).At(container.Location()))
}

func (b *exprBinder) arrayPlace(array *expr.Expr, subscripts []*pg.A_Indices) place {
	if len(subscripts) > types.MaxDimensions {
		panic(pgerr.New(pgerr.ProgramLimitExceeded,
			"number of array dimensions (%d) exceeds the maximum allowed (%d)", len(subscripts), types.MaxDimensions))
	}
	get, set, partType := expr.Element, expr.SetElement, array.Type.Elem
	if slices.ContainsFunc(subscripts, (*pg.A_Indices).GetIsSlice) {
		get, set, partType = expr.Slice, expr.SetSlice, array.Type
	}
	var bounds []*expr.Expr
	for _, s := range subscripts {
		if s.IsSlice {
			bounds = append(bounds, b.arrayBound(s.Lidx, math.MinInt32))
		} else if get == expr.Slice {
			bounds = append(bounds, build.Integer(1))
		}
		bounds = append(bounds, b.arrayBound(s.Uidx, math.MaxInt32))
	}
	node := func(kind expr.Kind, t *types.Type, args ...*expr.Expr) *expr.Expr {
		e := expr.New(kind, t, append(args, bounds...)...)
		e.Typmod = array.Typmod
		return e
	}
	return place{
		fetch: func() *expr.Expr { return node(get, partType, array) },
		store: func(part *expr.Expr) *expr.Expr { return node(set, array.Type, array, part) },
	}
}

func (b *exprBinder) arrayBound(node *pg.Node, absent int32) *expr.Expr {
	if node == nil {
		return build.Integer(absent)
	}
	e := b.expr(node)
	bound := b.casts.Convert(e, types.Int4.Type, types.NoTypmod, functions.Assignment)
	if bound == nil {
		panic(pgerr.New(pgerr.DatatypeMismatch, "array subscript must have type integer").At(e.Location()))
	}
	return bound
}

func (b *exprBinder) jsonbPlace(document *expr.Expr, subscripts []*pg.A_Indices) place {
	empty := jsonb.EmptyObject // stands for a NULL document on assignment
	syntax := subscriptable(document)
	path := lists.Map(subscripts, func(s *pg.A_Indices) *expr.Expr {
		at := expr.Nowhere
		if node := cmp.Or(s.Uidx, s.Lidx); node != nil {
			key := b.expr(node)
			if s == subscripts[0] && key.Type.Category == types.NumericCategory {
				empty = jsonb.EmptyArray
			}
			if at = key.Location(); !s.IsSlice {
				syntax.Operand("[", b.casts.OrText(key)).Text("]")
				return b.jsonbKey(key)
			}
		}
		panic(pgerr.New(pgerr.DatatypeMismatch, "jsonb subscript does not support slices").At(at))
	})
	return place{
		fetch: func() *expr.Expr {
			return b.calls.Builtin("jsonb_subscript", expr.Nowhere, append([]*expr.Expr{document}, path...)...).Spelled(syntax)
		},
		store: func(part *expr.Expr) *expr.Expr {
			start := expr.New(expr.Coalesce, document.Type, document, expr.NewConst(types.JSONB.Column(empty)))
			return b.calls.Builtin("jsonb_subscript_assign", expr.Nowhere, append([]*expr.Expr{start, part}, path...)...)
		},
	}
}

func (b *exprBinder) jsonbKey(key *expr.Expr) *expr.Expr {
	if !coerce.IsImplicit(key.Type, types.Text.Type) && !coerce.IsImplicit(key.Type, types.Int4.Type) {
		panic(pgerr.New(pgerr.DatatypeMismatch, "subscript type %s is not supported", key.Type).At(key.Location()).
			WithHint("jsonb subscript must be coercible to either integer or text."))
	}
	return b.casts.Cast(key, types.Text.Type, types.NoTypmod, expr.Nowhere)
}

// namePlace is a byte of a name, counted from 0.
func (b *exprBinder) namePlace(name *expr.Expr, subscripts []*pg.A_Indices) place {
	if len(subscripts) > 1 || subscripts[0].IsSlice {
		panic(pgerr.Unsupported("a slice or several subscripts of a name").At(name.Location()))
	}
	index := b.argumentOf("subscript", b.expr(subscripts[0].Uidx), types.Int4.Type)
	return place{
		fetch: func() *expr.Expr {
			return b.calls.Builtin("pgflat_name_byte", expr.Nowhere, name, index).Spelled(subscriptable(name).Operand("[", index).Text("]"))
		},
		store: func(*expr.Expr) *expr.Expr {
			panic(pgerr.Unsupported("assignment to a byte of a name").At(name.Location()))
		},
	}
}

// subscriptable starts the syntax of subscripts on e.
func subscriptable(e *expr.Expr) *expr.Syntax {
	return new(expr.Syntax).Operand(build.Only(e.Kind != expr.Var, "("), e).Text(build.Only(e.Kind != expr.Var, ")"))
}
