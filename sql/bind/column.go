package bind

import (
	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/pgflat/pgflat/internal/expr"
	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/sql/bind/internal/scope"
	"github.com/pgflat/pgflat/sql/parse"
)

func (b *exprBinder) columnRef(ref *pg.ColumnRef) *expr.Expr {
	at, name := ref.Location, parse.Word(ref.Fields[len(ref.Fields)-1])
	if b.scope.Clause == defaultClause {
		panic(pgerr.New(pgerr.FeatureNotSupported, "cannot use column reference in DEFAULT expression").At(at))
	}
	if value := b.variable(ref); value != nil {
		return value
	}
	if len(ref.Fields) == 1 {
		return b.scope.UnqualifiedColumn(name, at)
	}
	s, it := b.scope.Qualifier(ref)
	if name == "" {
		return s.UseRow(it, at)
	}
	if c := it.Find(name, at); c != nil {
		return s.Use(c, at)
	}
	if value := s.SystemColumn(it, name, at); value != nil {
		return value
	}
	if call := b.calls.Attribute(name, s.UseRow(it, at), at); call != nil {
		return call
	}
	panic(b.scope.UndefinedColumn(it.Name, name, at))
}

// expandStar returns the columns that node stands for if it ends in *, and otherwise false.
func (b *exprBinder) expandStar(node *pg.Node) ([]expr.Output, bool) {
	if ref := node.GetColumnRef(); scope.EndsInStar(ref.GetFields()) {
		if len(ref.Fields) == 1 {
			return b.scope.AllColumns(ref.Location), true
		}
		if row := b.variable(ref); row != nil {
			return b.allFields(row), true
		}
		s, it := b.scope.Qualifier(ref)
		return s.AppendColumns(nil, it, ref.Location), true
	}
	if path := node.GetAIndirection(); scope.EndsInStar(path.GetIndirection()) {
		return b.allFields(b.follow(b.expr(path.Arg), path.Indirection[:len(path.Indirection)-1])), true
	}
	return nil, false
}
