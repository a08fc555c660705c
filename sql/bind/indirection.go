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
	"github.com/pgflat/pgflat/sql/coerce"
)

// follow applies a path of subscripts and field names to e.
func (b *Binder) follow(e *expr.Expr, path []*pg.Node) *expr.Expr {
	checkPathLength(path)
	for len(path) > 0 {
		var subscripts []*pg.A_Indices
		switch subscripts, path = leadingSubscripts(path); {
		case subscripts != nil:
			e = b.subscripted(e, subscripts).fetch()
		case path[0].GetAStar() != nil:
			panic(errorAt(location(e), pgerr.FeatureNotSupported, `row expansion via "*" is not supported here`))
		default:
			e, path = b.selectField(e, word(path[0])), path[1:]
		}
	}
	return e
}

// checkPathLength bounds a list that is flat in the parse tree and nested once bound.
func checkPathLength(path []*pg.Node) {
	if len(path) > maxArguments {
		panic(pgerr.TooDeep())
	}
}

func leadingSubscripts(path []*pg.Node) (subscripts []*pg.A_Indices, rest []*pg.Node) {
	for ; len(path) > 0 && path[0].GetAIndices() != nil; path = path[1:] {
		subscripts = append(subscripts, path[0].GetAIndices())
	}
	return subscripts, path
}

func fieldIndex(t *types.Type, name string) int {
	return slices.IndexFunc(t.Underlying().Fields, func(f types.Field) bool { return f.Name == name })
}

func (b *Binder) selectField(row *expr.Expr, name string) *expr.Expr {
	at := location(row)
	if i := fieldIndex(row.Type, name); i >= 0 {
		return b.field(row, i)
	}
	if call := b.attributeCall(name, row, at); call != nil {
		return call
	}
	switch it := b.itemOfRow(row); {
	case it != nil:
		panic(errorAt(at, pgerr.UndefinedColumn, "column %s.%s does not exist", it.name, name))
	case row.Type.Is(types.Record):
		panic(errorAt(at, pgerr.UndefinedColumn, `could not identify column "%s" in record data type`, name))
	case coerce.IsRow(row.Type):
		panic(errorAt(at, pgerr.UndefinedColumn, `column "%s" not found in data type %s`, name, row.Type))
	}
	panic(errorAt(at, pgerr.WrongObjectType, "column notation .%s applied to type %s, which is not a composite type", name, row.Type))
}

// itemOfRow returns the item whose whole row e is, or nil.
func (b *converter) itemOfRow(e *expr.Expr) *item {
	if c := b.origins[e.ID]; e.Kind == expr.Var && c != nil && c.isRow {
		return c.item
	}
	return nil
}

func (b *caller) field(row *expr.Expr, i int) *expr.Expr {
	if it := b.itemOfRow(row); it != nil {
		if last := len(it.level.references) - 1; last >= 0 && it.level.references[last] == row {
			it.level.references = it.level.references[:last]
		}
		return it.level.use(&it.columns[i], location(row))
	}
	return fieldAt(underlying(row), i)
}

func (b *Binder) allFields(row *expr.Expr) []expr.Output {
	if row.Type == types.Record.Type {
		panic(pgerr.New(pgerr.WrongObjectType, "record type has not been registered"))
	}
	if !coerce.IsRow(row.Type) {
		panic(pgerr.New(pgerr.WrongObjectType, "type %s is not composite", row.Type))
	}
	var outputs []expr.Output
	for i, f := range row.Type.Underlying().Fields {
		e := b.field(row, i)
		if e.Contains(func(*expr.Expr) bool { b.repeatedNodes++; return b.repeatedNodes > maxRepeatedNodes }) {
			panic(pgerr.TooDeep())
		}
		outputs = append(outputs, b.output(f.Name, e))
	}
	return outputs
}

// place is a part of an array or jsonb value that subscripts select.
type place struct {
	fetch func() *expr.Expr
	// store returns the whole value with the part replaced.
	store func(part *expr.Expr) *expr.Expr
}

func (b *Binder) subscripted(container *expr.Expr, subscripts []*pg.A_Indices) place {
	container = underlying(container)
	switch {
	case container.Type.Elem != nil:
		if !container.Type.IsArray() {
			container = relabel(container, container.Type.Elem.Array, types.NoTypmod)
		}
		return b.arrayPlace(container, subscripts)
	case container.Type.Is(types.JSONB):
		return b.jsonbPlace(container, subscripts)
	case container.Type.Is(types.Name):
		return b.namePlace(container, subscripts)
	}
	panic(errorAt(location(container), pgerr.DatatypeMismatch,
		"cannot subscript type %s because it does not support subscripting", container.Type))
}

func (b *Binder) arrayPlace(array *expr.Expr, subscripts []*pg.A_Indices) place {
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
			bounds = append(bounds, integer(1))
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

func (b *Binder) arrayBound(node *pg.Node, absent int32) *expr.Expr {
	if node == nil {
		return integer(absent)
	}
	e := b.expr(node)
	bound := b.convert(e, types.Int4.Type, types.NoTypmod, functions.Assignment)
	if bound == nil {
		panic(errorAt(location(e), pgerr.DatatypeMismatch, "array subscript must have type integer"))
	}
	return bound
}

func (b *Binder) jsonbPlace(document *expr.Expr, subscripts []*pg.A_Indices) place {
	empty := jsonb.EmptyObject // stands for a NULL document on assignment
	syntax := subscriptable(document)
	path := lists.Map(subscripts, func(s *pg.A_Indices) *expr.Expr {
		at := nowhere
		if node := cmp.Or(s.Uidx, s.Lidx); node != nil {
			key := b.expr(node)
			if s == subscripts[0] && key.Type.Category == types.NumericCategory {
				empty = jsonb.EmptyArray
			}
			if at = location(key); !s.IsSlice {
				syntax.Operand("[", b.orText(key)).Text("]")
				return b.jsonbKey(key)
			}
		}
		panic(errorAt(at, pgerr.DatatypeMismatch, "jsonb subscript does not support slices"))
	})
	return place{
		fetch: func() *expr.Expr {
			return b.callBuiltin("jsonb_subscript", nowhere, append([]*expr.Expr{document}, path...)...).Spelled(syntax)
		},
		store: func(part *expr.Expr) *expr.Expr {
			start := expr.New(expr.Coalesce, document.Type, document, expr.NewConst(types.JSONB.Column(empty)))
			return b.callBuiltin("jsonb_subscript_assign", nowhere, append([]*expr.Expr{start, part}, path...)...)
		},
	}
}

func (b *Binder) jsonbKey(key *expr.Expr) *expr.Expr {
	if !coerce.IsImplicit(key.Type, types.Text.Type) && !coerce.IsImplicit(key.Type, types.Int4.Type) {
		panic(errorAt(location(key), pgerr.DatatypeMismatch, "subscript type %s is not supported", key.Type).
			WithHint("jsonb subscript must be coercible to either integer or text."))
	}
	return b.cast(key, types.Text.Type, types.NoTypmod, nowhere)
}

// namePlace is a byte of a name, counted from 0.
func (b *Binder) namePlace(name *expr.Expr, subscripts []*pg.A_Indices) place {
	if len(subscripts) > 1 || subscripts[0].IsSlice {
		panic(unsupported(location(name), "a slice or several subscripts of a name"))
	}
	index := b.argumentOf("subscript", b.expr(subscripts[0].Uidx), types.Int4.Type)
	return place{
		fetch: func() *expr.Expr {
			return b.callBuiltin("pgflat_name_byte", nowhere, name, index).Spelled(subscriptable(name).Operand("[", index).Text("]"))
		},
		store: func(*expr.Expr) *expr.Expr { panic(unsupported(location(name), "assignment to a byte of a name")) },
	}
}

// subscriptable starts the syntax of subscripts on e.
func subscriptable(e *expr.Expr) *expr.Syntax {
	return new(expr.Syntax).Operand(only(e.Kind != expr.Var, "("), e).Text(only(e.Kind != expr.Var, ")"))
}
