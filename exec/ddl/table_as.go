package ddl

import (
	"strconv"

	pg "github.com/pganalyze/pg_query_go/v6"
	"google.golang.org/protobuf/proto"

	"github.com/pgflat/pgflat/internal/expr"
	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/internal/types"
	"github.com/pgflat/pgflat/storage/catalog"
)

// intoClause returns the INTO of a SELECT, which a set operation has in its first operand.
func intoClause(n *pg.SelectStmt) *pg.IntoClause {
	for n.Larg != nil {
		n = n.Larg
	}
	return n.IntoClause
}

// QueryIn returns the query whose rows a statement puts into a new table, or nil.
func QueryIn(node *pg.Node) *pg.Node {
	if n := node.GetCreateTableAsStmt(); n.GetObjtype() == pg.ObjectType_OBJECT_TABLE && n.Query.GetSelectStmt() != nil {
		return n.Query
	}
	if n := node.GetSelectStmt(); n == nil || intoClause(n) == nil {
		return nil
	}
	query := proto.CloneOf(node)
	for n := query.GetSelectStmt(); n != nil; n = n.Larg {
		n.IntoClause = nil
	}
	return query
}

func (s *statement) createTableAs(n *pg.CreateTableAsStmt) error {
	if s.Source == nil {
		return pgerr.Unsupported("CREATE TABLE AS EXECUTE")
	}
	return s.createFrom(n, s.Source, nil)
}

func (s *statement) createMaterializedView(n *pg.CreateTableAsStmt) error {
	if n.Into.Rel.Relpersistence == unlogged {
		return pgerr.New(pgerr.FeatureNotSupported, "materialized views cannot be unlogged")
	}
	query, temporary, err := s.viewQuery(n.Query)
	switch {
	case err != nil:
		return err
	case temporary:
		return pgerr.New(pgerr.FeatureNotSupported, "materialized views must not use temporary tables or views")
	case hasWrites(query):
		return pgerr.New(pgerr.FeatureNotSupported, "materialized views must not use data-modifying statements in WITH")
	}
	return s.createFrom(n, query, storable(s, query))
}

// createFrom creates a table with the rows of a query. It is a materialized view if stored is set.
func (s *statement) createFrom(n *pg.CreateTableAsStmt, query, stored *expr.Query) error {
	if len(n.Into.ColNames) > len(query.Outputs) {
		return pgerr.New(pgerr.SyntaxError, "too many column names were specified")
	}
	columns := s.outputColumns(query, n.Into.ColNames)
	table, err := s.newTable(n.Into, n.IfNotExists)
	if table == nil {
		return err
	}
	table.Columns, table.LastNumber = columns, int16(len(columns))
	table.Query, table.Unpopulated = stored, stored != nil && n.Into.SkipData
	if err := s.storeNew(table); err != nil || n.Into.SkipData {
		return err
	}
	rows, err := s.fill(table, query)
	s.tag = "SELECT " + strconv.Itoa(rows)
	return err
}

// fill adds the rows of a query to a private table, stores that, and returns how many they are.
func (s *statement) fill(table *catalog.Table, query *expr.Query) (rows int, err error) {
	if err := s.use(s.beneath(table)...); err != nil {
		return 0, err
	}
	insert := s.inserter(table)
	err = s.Query(query, func(batch *types.Batch) error {
		rows += len(batch.Rows)
		return insert(batch)
	})
	if err != nil {
		return 0, err
	}
	return rows, s.store(table)
}
