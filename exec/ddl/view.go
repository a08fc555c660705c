package ddl

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/pgflat/pgflat/internal/expr"
	"github.com/pgflat/pgflat/internal/ident"
	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/internal/types"
	"github.com/pgflat/pgflat/storage/catalog"
)

func (s *statement) createView(n *pg.ViewStmt) error {
	if len(n.Options) > 0 || n.WithCheckOption != pg.ViewCheckOption_NO_CHECK_OPTION {
		return pgerr.Unsupported("a view option")
	}
	query, err := s.binder.Query(n.Query)
	if err != nil {
		return err
	}
	fields, err := viewFields(query, n.Aliases)
	if err != nil {
		return err
	}
	id, existing, err := s.claimName(n.View)
	switch old, isView := existing.(*catalog.View); {
	case err != nil:
		return err
	case existing == nil:
		return s.store(&catalog.View{Ident: id, Query: query, RowType: s.rowType(id, fields)})
	case !n.Replace:
		return nameTaken(existing)
	case !isView:
		return pgerr.New(pgerr.WrongObjectType, `"%s" is not a view`, id.Name.Name)
	default:
		return s.replaceView(old, query, fields)
	}
}

func viewFields(query *expr.Query, aliases []*pg.Node) ([]types.Field, error) {
	for _, cte := range query.With {
		if _, writes := cte.Query.From.(*expr.Write); writes {
			return nil, pgerr.New(pgerr.FeatureNotSupported, "views must not contain data-modifying statements in WITH")
		}
	}
	if len(aliases) > len(query.Outputs) {
		return nil, pgerr.New(pgerr.SyntaxError, "CREATE VIEW specifies more column names than columns")
	}
	fields := make([]types.Field, len(query.Outputs))
	for i, out := range query.Outputs {
		if fields[i] = (types.Field{Name: out.Name, Type: out.Expr.Type, Typmod: out.Expr.Typmod}); i < len(aliases) {
			fields[i].Name = word(aliases[i])
		}
	}
	return fields, checkFields(fields)
}

func (s *statement) replaceView(old *catalog.View, query *expr.Query, fields []types.Field) error {
	if err := s.claim(old); err != nil {
		return err
	}
	if len(fields) < len(old.RowType.Fields) {
		return pgerr.New(pgerr.InvalidTableDefinition, "cannot drop columns from view")
	}
	for i, was := range old.RowType.Fields {
		switch is := fields[i]; {
		case is.Name != was.Name:
			return pgerr.New(pgerr.InvalidTableDefinition, `cannot change name of view column "%s" to "%s"`, was.Name, is.Name).
				WithHint("Use ALTER VIEW ... RENAME COLUMN ... to change name of view column instead.")
		case !is.Type.Is(was.Type) || is.Typmod != was.Typmod:
			return pgerr.New(pgerr.InvalidTableDefinition, `cannot change data type of view column "%s" from %s to %s`,
				was.Name, was.Type.Format(was.Typmod), is.Type.Format(is.Typmod))
		}
	}
	name := old.Name.Name
	if slices.Contains(s.binder.Needs(), old.OID) {
		return pgerr.New(pgerr.InvalidObjectDefinition, `infinite recursion detected in rules for relation "%s"`, name)
	}
	rowType := types.NewComposite(old.RowType.OID, old.RowType.Array.OID, name, ident.Quote(name), fields)
	return s.store(&catalog.View{Ident: old.Ident, Query: query, RowType: rowType})
}
