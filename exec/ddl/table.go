package ddl

import (
	"cmp"
	"slices"
	"strconv"

	pg "github.com/pganalyze/pg_query_go/v6"
	"google.golang.org/protobuf/proto"

	"github.com/pgflat/pgflat/internal/expr"
	"github.com/pgflat/pgflat/internal/ident"
	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/internal/types"
	"github.com/pgflat/pgflat/storage/catalog"
)

func (s *statement) createTable(n *pg.CreateStmt) error {
	switch {
	case n.Partspec != nil || n.Partbound != nil:
		return pgerr.Unsupported("table partitioning")
	case len(n.InhRelations) > 0:
		return pgerr.Unsupported("table inheritance")
	case n.OfTypename != nil:
		return pgerr.Unsupported("CREATE TABLE OF")
	}
	table, err := s.newTable(&pg.IntoClause{
		Rel: n.Relation, Options: n.Options, OnCommit: n.Oncommit, TableSpaceName: n.Tablespacename, AccessMethod: n.AccessMethod,
	}, n.IfNotExists)
	if table == nil {
		return err
	}
	var constraints []constraint
	var likes []like
	for _, element := range n.TableElts {
		switch e := element.Node.(type) {
		case *pg.Node_Constraint:
			constraints = append(constraints, constraint{Constraint: e.Constraint})
		case *pg.Node_ColumnDef:
			var own []constraint
			own, err = s.defineColumn(table, e.ColumnDef)
			constraints = append(constraints, own...)
		case *pg.Node_TableLikeClause:
			var l like
			l, err = s.copyColumns(table, e.TableLikeClause)
			likes = append(likes, l)
		}
		if err != nil {
			return err
		}
	}
	if err := s.storeNew(table); err != nil {
		return err
	}
	if err := s.defineValues(table, constraints); err != nil {
		return err
	}
	if err := s.constrain(table, constraints, true); err != nil {
		return err
	}
	for _, l := range likes {
		if err := s.copyProperties(table, l); err != nil {
			return err
		}
	}
	return nil
}

// newTable returns a private table without columns, or nil if IF NOT EXISTS finds one.
func (s *statement) newTable(n *pg.IntoClause, ifNotExists bool) (*catalog.Table, error) {
	id, err := s.claimNew(n.Rel, ifNotExists)
	if err != nil || id.OID == 0 {
		return nil, err
	}
	table := &catalog.Table{Ident: id, Storage: id.OID, Unlogged: n.Rel.Relpersistence == unlogged}
	if table.OnCommit, err = onCommit(n.OnCommit, id); err != nil {
		return nil, err
	}
	if table.Options, err = tableOptions(nil, n.Options); err != nil {
		return nil, err
	}
	if err := cmp.Or(checkIndexTablespace(n.TableSpaceName), checkTableMethod(n.AccessMethod)); err != nil {
		return nil, err
	}
	return table, nil
}

func checkTableMethod(name string) error {
	if cmp.Or(name, "heap") != "heap" {
		return pgerr.New(pgerr.UndefinedObject, `access method "%s" does not exist`, name)
	}
	return nil
}

// storeNew stores a table that has just been given its columns.
func (s *statement) storeNew(table *catalog.Table) error {
	if err := checkColumns(table.Columns); err != nil {
		return err
	}
	for _, column := range table.Columns {
		if err := checkNotSystemColumn(column.Name); err != nil {
			return err
		}
	}
	return s.store(table)
}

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
	return s.createFrom(n, query, s.storable(query))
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

func (s *statement) refresh(n *pg.RefreshMatViewStmt) error {
	object, err := s.find(catalog.TableKind, n.Relation, false)
	if err != nil {
		return err
	}
	old, isTable := object.(*catalog.Table)
	switch {
	case !isTable:
		return pgerr.New(pgerr.WrongObjectType, `"%s" is not a table or materialized view`, n.Relation.Relname)
	case old.Query == nil:
		return pgerr.New(pgerr.FeatureNotSupported, `"%s" is not a materialized view`, n.Relation.Relname)
	case n.Concurrent:
		if err := checkConcurrentRefresh(old, n.SkipData); err != nil {
			return err
		}
	}
	view, err := s.edit(old)
	if err != nil {
		return err
	}
	s.empty(view)
	if view.Unpopulated = n.SkipData; n.SkipData {
		return s.store(view)
	}
	if _, err := s.fill(view, view.Query); err != nil {
		return err
	}
	return s.checkIndexes(view, old)
}

func checkConcurrentRefresh(view *catalog.Table, skipData bool) error {
	switch {
	case view.Unpopulated:
		return pgerr.New(pgerr.FeatureNotSupported, "CONCURRENTLY cannot be used when the materialized view is not populated")
	case skipData:
		return pgerr.New(pgerr.SyntaxError, "CONCURRENTLY and WITH NO DATA options cannot be used together")
	case !slices.ContainsFunc(view.Indexes, func(index *catalog.Index) bool { return index.Unique && index.IsPlain() }):
		return pgerr.New(pgerr.ObjectNotInPrerequisiteState, `cannot refresh materialized view "%s.%s" concurrently`,
			ident.Quote(view.Name.Schema), ident.Quote(view.Name.Name)).
			WithHint("Create a unique index with no WHERE clause on one or more columns of the materialized view.")
	}
	return nil
}
