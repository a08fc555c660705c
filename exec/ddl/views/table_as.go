package views

import (
	"strconv"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/pgflat/pgflat/exec/ddl/edit"
	"github.com/pgflat/pgflat/exec/ddl/tables"
	"github.com/pgflat/pgflat/internal/expr"
	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/internal/types"
	"github.com/pgflat/pgflat/sql/depend"
	"github.com/pgflat/pgflat/storage/catalog"
)

// CreateTableAs runs CREATE TABLE AS and SELECT INTO.
func CreateTableAs(ed *edit.Editor, n *pg.CreateTableAsStmt) error {
	if ed.Source == nil {
		return pgerr.Unsupported("CREATE TABLE AS EXECUTE")
	}
	return createFrom(ed, n, ed.Source, nil)
}

// CreateMaterialized runs CREATE MATERIALIZED VIEW.
func CreateMaterialized(ed *edit.Editor, n *pg.CreateTableAsStmt) error {
	if n.Into.Rel.Relpersistence == edit.Unlogged {
		return pgerr.New(pgerr.FeatureNotSupported, "materialized views cannot be unlogged")
	}
	query, temporary, err := viewQuery(ed, n.Query)
	switch {
	case err != nil:
		return err
	case temporary:
		return pgerr.New(pgerr.FeatureNotSupported, "materialized views must not use temporary tables or views")
	case hasWrites(query):
		return pgerr.New(pgerr.FeatureNotSupported, "materialized views must not use data-modifying statements in WITH")
	}
	return createFrom(ed, n, query, depend.Storable(ed.Graph, query))
}

// createFrom creates a table with the rows of a query. It is a materialized view if stored is set.
func createFrom(ed *edit.Editor, n *pg.CreateTableAsStmt, query, stored *expr.Query) error {
	if len(n.Into.ColNames) > len(query.Outputs) {
		return pgerr.New(pgerr.SyntaxError, "too many column names were specified")
	}
	columns := tables.OutputColumns(ed, query, n.Into.ColNames)
	table, err := tables.NewTable(ed, n.Into, n.IfNotExists)
	if table == nil {
		return err
	}
	table.Columns, table.LastNumber = columns, int16(len(columns))
	table.Query, table.Unpopulated = stored, stored != nil && n.Into.SkipData
	if err := tables.StoreNew(ed, table); err != nil || n.Into.SkipData {
		return err
	}
	rows, err := fill(ed, table, query)
	ed.Tag = "SELECT " + strconv.Itoa(rows)
	return err
}

// fill adds the rows of a query to a private table, stores that, and returns how many they are.
func fill(ed *edit.Editor, table *catalog.Table, query *expr.Query) (rows int, err error) {
	if err := ed.Use(ed.Beneath(table)...); err != nil {
		return 0, err
	}
	insert := ed.Inserter(table)
	err = ed.Query(query, func(batch *types.Batch) error {
		rows += len(batch.Rows)
		return insert(batch)
	})
	if err != nil {
		return 0, err
	}
	return rows, ed.Store(table)
}
