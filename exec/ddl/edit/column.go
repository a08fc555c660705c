package edit

import (
	"cmp"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/pgflat/pgflat/internal/expr"
	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/internal/types"
	"github.com/pgflat/pgflat/sql/deparse"
	"github.com/pgflat/pgflat/sql/parse"
)

// Collation checks a COLLATE clause for a type, and returns its name.
func (ed *Editor) Collation(clause *pg.CollateClause, t *types.Type) (name string, err error) {
	if clause == nil {
		return "", nil
	}
	if err := ed.Binder.Collation(clause); err != nil {
		return "", err
	}
	if cmp.Or(t.Underlying().Elem, t).Category != types.StringCategory {
		return "", pgerr.New(pgerr.DatatypeMismatch, "collations are not supported by type %s", t).At(clause.Location)
	}
	return RangeVar(clause.Collname).Relname, nil
}

// IsPseudo reports whether a type is one of which no value can be stored.
func IsPseudo(t *types.Type) bool {
	return t.Category == types.PseudoCategory || t.Is(types.Unknown) || t.Elem != nil && IsPseudo(t.Elem)
}

// Rebind binds the text of an expression anew, as PostgreSQL does when a column's type changes.
func (ed *Editor) Rebind(e *expr.Expr, bind func(*pg.Node) (*expr.Expr, error)) (*expr.Expr, error) {
	printer := deparse.Printer{Env: ed.Bind}
	statements, err := parse.SQL("SELECT " + printer.Expr(e))
	if err == nil {
		e, err = bind(statements[0].Node.GetSelectStmt().TargetList[0].GetResTarget().Val)
	}
	if err != nil {
		return nil, WithoutPosition(err)
	}
	return e, nil
}

// WithoutPosition is for an error whose position is not in the client's text, or which PostgreSQL gives none.
func WithoutPosition(err error) error {
	e := pgerr.From(err)
	e.Position = 0
	return e
}

// VirtualRefuses is the error for what a virtual generated column cannot have.
func VirtualRefuses(what string) error {
	return pgerr.New(pgerr.FeatureNotSupported, "%s on virtual generated columns are not supported", what)
}
