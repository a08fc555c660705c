package bind

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/pgflat/pgflat/internal/expr"
	"github.com/pgflat/pgflat/internal/pgerr"
)

func (b *Binder) columnRef(ref *pg.ColumnRef) *expr.Expr {
	at, name := ref.Location, word(ref.Fields[len(ref.Fields)-1])
	if b.scope.clause == defaultClause {
		panic(errorAt(at, pgerr.FeatureNotSupported, "cannot use column reference in DEFAULT expression"))
	}
	if value := b.variable(ref); value != nil {
		return value
	}
	if len(ref.Fields) == 1 {
		return b.unqualifiedColumn(name, at)
	}
	s, it := b.qualifier(ref)
	if name == "" {
		return s.useRow(it, at)
	}
	if c := it.find(name, at); c != nil {
		return s.use(c, at)
	}
	if value := s.systemColumn(it, name, at); value != nil {
		return value
	}
	if call := b.attributeCall(name, s.useRow(it, at), at); call != nil {
		return call
	}
	panic(b.undefinedColumn(it.name, name, at))
}

func (b *Binder) unqualifiedColumn(name string, at int32) *expr.Expr {
	for s := b.scope; s != nil; s = s.parent {
		if c := s.findColumn(name, at); c != nil {
			return s.use(c, at)
		}
		if value := s.unqualifiedSystemColumn(name, at); value != nil {
			return value
		}
	}
	if s, it := b.findItem(qualifiedName{name: name}, at); it != nil {
		return s.useRow(it, at)
	}
	panic(b.undefinedColumn("", name, at))
}

// findColumn returns the one column of this level that a name without a qualifier reaches, or nil.
func (s *scope) findColumn(name string, at int32) (found *column) {
	for _, e := range s.visible {
		if !e.byColumn {
			continue
		}
		if c := e.find(name, at); c != nil {
			if found != nil {
				panic(ambiguousColumn(name, at))
			}
			e.checkAllowed(at)
			found = c
		}
	}
	return found
}

// qualifier returns the item that all but the last part of ref name, and its level.
func (b *Binder) qualifier(ref *pg.ColumnRef) (*scope, *item) {
	b.checkDatabase(ref.Fields, 4, ref.Location)
	parts := ref.Fields[:len(ref.Fields)-1]
	n := qualifiedName{name: word(parts[len(parts)-1])}
	if len(parts) > 1 {
		n.schema = word(parts[len(parts)-2])
	}
	s, it := b.findItem(n, ref.Location)
	if it == nil {
		panic(b.missingItem(n, ref.Location))
	}
	return s, it
}

func (b *Binder) findItem(n qualifiedName, at int32) (*scope, *item) {
	for s := b.scope; s != nil; s = s.parent {
		var found *item
		for _, e := range s.visible {
			if !e.byName || !e.answersTo(n) {
				continue
			}
			if found != nil {
				panic(errorAt(at, pgerr.AmbiguousAlias, `table reference "%s" is ambiguous`, n.name))
			}
			e.checkAllowed(at)
			found = e.item
		}
		if found != nil {
			return s, found
		}
	}
	return nil, nil
}

func (it *item) answersTo(n qualifiedName) bool {
	return it.name == n.name && (n.schema == "" || it.object != nil && !it.aliased && it.object.Identity().Name.Schema == n.schema)
}

// expandStar returns the columns that node stands for if it ends in *, and otherwise false.
func (b *Binder) expandStar(node *pg.Node) ([]expr.Output, bool) {
	if ref := node.GetColumnRef(); endsInStar(ref.GetFields()) {
		if len(ref.Fields) == 1 {
			return b.scope.allColumns(ref.Location), true
		}
		if row := b.variable(ref); row != nil {
			return b.allFields(row), true
		}
		s, it := b.qualifier(ref)
		return s.appendColumns(nil, it, ref.Location), true
	}
	if path := node.GetAIndirection(); endsInStar(path.GetIndirection()) {
		return b.allFields(b.follow(b.expr(path.Arg), path.Indirection[:len(path.Indirection)-1])), true
	}
	return nil, false
}

func endsInStar(parts []*pg.Node) bool {
	return len(parts) > 0 && parts[len(parts)-1].GetAStar() != nil
}

func (s *scope) allColumns(at int32) (outputs []expr.Output) {
	if len(s.visible) == 0 {
		panic(errorAt(at, pgerr.SyntaxError, "SELECT * with no tables specified is not valid"))
	}
	for _, e := range s.visible {
		if e.byColumn {
			outputs = s.appendColumns(outputs, e.item, at)
		}
	}
	return outputs
}

func (s *scope) appendColumns(outputs []expr.Output, it *item, at int32) []expr.Output {
	outputs = slices.Grow(outputs, len(it.columns))
	for i := range it.columns {
		if c := &it.columns[i]; !c.hidden {
			outputs = append(outputs, s.binder.output(c.name, s.use(c, at)))
		}
	}
	return outputs
}

func (b *Binder) output(name string, e *expr.Expr) expr.Output {
	out := expr.Output{Name: name, Expr: e}
	if c := b.origins[e.ID]; e.Kind == expr.Var && c != nil {
		out.Table, out.Column = c.table, c.number
	}
	return out
}
