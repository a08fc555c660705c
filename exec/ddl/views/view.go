// Package views defines what a query makes: views, materialized views and CREATE TABLE AS.
//
// Invariants:
//   - A view's query writes nothing, and does not need the view itself.
//   - Replacing a view keeps its columns, and may only add others after them.
//   - A view that uses anything temporary is temporary.
package views

import (
	"cmp"
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"
	"google.golang.org/protobuf/proto"

	"github.com/pgflat/pgflat/exec/ddl/edit"
	"github.com/pgflat/pgflat/exec/ddl/tables"
	"github.com/pgflat/pgflat/exec/ddl/tuning"
	"github.com/pgflat/pgflat/internal/expr"
	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/sql/depend"
	"github.com/pgflat/pgflat/storage/catalog"
)

// viewQuery binds the query of a view, and reports whether it uses anything temporary.
func viewQuery(ed *edit.Editor, node *pg.Node) (query *expr.Query, temporary bool, err error) {
	ed.Rebase()
	if query, err = ed.Binder.Query(node); err != nil {
		return nil, false, err
	}
	return query, slices.ContainsFunc(ed.NeedsOf(query, nil), func(n depend.Need) bool {
		needed := ed.Bind.Catalog.ByOID(n.OID)
		return needed != nil && needed.Identity().IsTemporary()
	}), ed.Use(ed.Binder.Needs()...)
}

func hasWrites(query *expr.Query) bool {
	return slices.ContainsFunc(query.With, func(cte *expr.CTE) bool {
		_, writes := cte.Query.From.(*expr.Write)
		return writes
	})
}

// Create runs CREATE VIEW.
func Create(ed *edit.Editor, n *pg.ViewStmt) error {
	query, usesTemporary, err := viewQuery(ed, n.Query)
	switch {
	case err != nil:
		return err
	case hasWrites(query):
		return pgerr.New(pgerr.FeatureNotSupported, "views must not contain data-modifying statements in WITH")
	case len(n.Aliases) > len(query.Outputs):
		return pgerr.New(pgerr.SyntaxError, "CREATE VIEW specifies more column names than columns")
	case n.View.Relpersistence == edit.Unlogged:
		return pgerr.New(pgerr.SyntaxError, "views cannot be unlogged because they do not have storage")
	}
	view := &catalog.View{Query: depend.Storable(ed.Graph, query), Columns: tables.OutputColumns(ed, query, n.Aliases)}
	if err := cmp.Or(SetOptions(view, viewOptions(n)), tables.CheckColumns(view.Columns)); err != nil {
		return err
	}
	name := proto.CloneOf(n.View)
	if usesTemporary && name.Relpersistence != edit.Temporary {
		name.Relpersistence = edit.Temporary
		ed.Notify(pgerr.Notice(pgerr.SuccessfulCompletion, `view "%s" will be a temporary view`, name.Relname))
	}
	id, existing, err := ed.ClaimName(name)
	switch old, isView := existing.(*catalog.View); {
	case err != nil:
		return err
	case existing == nil:
		view.Ident = id
		return ed.Store(view)
	case !n.Replace:
		return edit.NameTaken(existing)
	case !isView:
		return edit.WrongKind(existing, catalog.ViewKind)
	default:
		return replaceView(ed, old, view)
	}
}

func viewOptions(n *pg.ViewStmt) []*pg.Node {
	level := "cascaded"
	switch n.WithCheckOption {
	case pg.ViewCheckOption_NO_CHECK_OPTION:
		return n.Options
	case pg.ViewCheckOption_LOCAL_CHECK_OPTION:
		level = "local"
	}
	return append(slices.Clip(n.Options), pg.MakeSimpleDefElemNode("check_option", pg.MakeStrNode(level), -1))
}

func SetOptions(view *catalog.View, nodes []*pg.Node) (err error) {
	if view.Options, err = tuning.ViewParameters.With(view.Options, nodes); err != nil || view.CheckOption() == "" {
		return err
	}
	if reason := view.WhyNotUpdatable(); reason != "" {
		return pgerr.New(pgerr.FeatureNotSupported, "WITH CHECK OPTION is supported only on automatically updatable views").WithHint("%s", reason)
	}
	return nil
}

func replaceView(ed *edit.Editor, old, view *catalog.View) error {
	if err := ed.MustOwn(old); err != nil {
		return err
	}
	if err := ed.Claim(old); err != nil {
		return err
	}
	if len(view.Columns) < len(old.Columns) {
		return pgerr.New(pgerr.InvalidTableDefinition, "cannot drop columns from view")
	}
	for i, was := range old.Columns {
		switch is := view.Columns[i]; {
		case is.Name != was.Name:
			return pgerr.New(pgerr.InvalidTableDefinition, `cannot change name of view column "%s" to "%s"`, was.Name, is.Name).
				WithHint("Use ALTER VIEW ... RENAME COLUMN ... to change name of view column instead.")
		case !is.Type.Is(was.Type) || is.Typmod != was.Typmod:
			return pgerr.New(pgerr.InvalidTableDefinition, `cannot change data type of view column "%s" from %s to %s`,
				was.Name, was.Type.Format(was.Typmod), is.Type.Format(is.Typmod))
		}
		view.Columns[i] = was
	}
	view.Ident, view.RowType, view.Triggers = old.Ident, old.RowType, old.Triggers
	for _, n := range ed.NeedsOf(view.Query, nil) {
		needed, isView := ed.Bind.Catalog.ByOID(n.OID).(*catalog.View)
		if isView && (needed == old || slices.Contains(ed.Beneath(needed), old.OID)) {
			return pgerr.New(pgerr.InvalidObjectDefinition, `infinite recursion detected in rules for relation "%s"`, old.Name.Name)
		}
	}
	return ed.Store(view)
}
