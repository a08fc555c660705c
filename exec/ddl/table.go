package ddl

import (
	"cmp"
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/pgflat/pgflat/internal/expr"
	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/internal/types"
	"github.com/pgflat/pgflat/storage/catalog"
)

func (s *statement) createTable(n *pg.CreateStmt) error {
	if feature := unsupportedTableClause(n); feature != "" {
		return pgerr.Unsupported(feature)
	}
	id, existing, err := s.claimName(n.Relation)
	switch {
	case err != nil:
		return err
	case existing != nil && n.IfNotExists && nameTaken(existing).Code == pgerr.DuplicateTable:
		s.skip(nameTaken(existing), pgerr.DuplicateTable)
		return nil
	}
	table := &catalog.Table{Ident: id, Storage: id.OID}
	constraints, err := s.addColumns(table, n.TableElts)
	if err != nil {
		return err
	}
	for _, c := range constraints {
		if err := s.addConstraint(table, c); err != nil {
			return err
		}
	}
	if existing != nil {
		return nameTaken(existing)
	}
	slices.SortFunc(table.Checks, func(a, b catalog.Check) int { return cmp.Compare(a.Name, b.Name) })
	return s.store(table)
}

func unsupportedTableClause(n *pg.CreateStmt) string {
	switch {
	case n.Partspec != nil || n.Partbound != nil:
		return "table partitioning"
	case len(n.InhRelations) > 0:
		return "table inheritance"
	case n.OfTypename != nil:
		return "CREATE TABLE OF"
	case n.Oncommit != pg.OnCommitAction_ONCOMMIT_NOOP:
		return "ON COMMIT"
	case len(n.Options) > 0:
		return "a storage parameter"
	case n.Tablespacename != "":
		return "TABLESPACE"
	case cmp.Or(n.AccessMethod, "heap") != "heap":
		return "a table access method"
	}
	return ""
}

// constraint is a constraint as written, on a column or, if column is -1, on the table.
type constraint struct {
	*pg.Constraint
	column int
}

// addColumns adds the columns among elements, and returns all the constraints.
func (s *statement) addColumns(table *catalog.Table, elements []*pg.Node) (constraints []constraint, err error) {
	var fields []types.Field
	for _, element := range elements {
		if c := element.GetConstraint(); c != nil {
			constraints = append(constraints, constraint{c, -1})
			continue
		}
		def := element.GetColumnDef()
		if def == nil {
			return nil, pgerr.Unsupported("CREATE TABLE LIKE")
		}
		field, err := s.field(def)
		if err != nil {
			return nil, err
		}
		if err := checkColumnClauses(def, table); err != nil {
			return nil, err
		}
		for _, c := range def.Constraints {
			constraints = append(constraints, constraint{c.GetConstraint(), len(fields)})
		}
		fields = append(fields, field)
		table.Columns = append(table.Columns, catalog.Column{
			Field: field, Number: int16(len(fields)), Var: expr.NewVar(field.Name, field.Type, field.Typmod),
		})
	}
	table.RowType = s.rowType(table.Ident, fields)
	return constraints, checkFields(fields)
}

func checkColumnClauses(def *pg.ColumnDef, table *catalog.Table) error {
	if slices.Contains([]string{"ctid", "xmin", "xmax", "cmin", "cmax", "tableoid"}, def.Colname) {
		return pgerr.New(pgerr.DuplicateColumn, `column name "%s" conflicts with a system column name`, def.Colname)
	}
	count := map[pg.ConstrType]int{}
	for _, node := range def.Constraints {
		c, fault := node.GetConstraint(), ""
		switch count[c.Contype]++; {
		case count[pg.ConstrType_CONSTR_DEFAULT] > 1:
			fault = "multiple default values specified"
		case count[pg.ConstrType_CONSTR_NULL] > 0 && count[pg.ConstrType_CONSTR_NOTNULL] > 0:
			fault = "conflicting NULL/NOT NULL declarations"
		default:
			continue
		}
		return pgerr.New(pgerr.SyntaxError, `%s for column "%s" of table "%s"`, fault, def.Colname, table.Name.Name).At(c.Location)
	}
	return nil
}

func (s *statement) addConstraint(table *catalog.Table, c constraint) (err error) {
	switch c.Contype {
	case pg.ConstrType_CONSTR_NULL, pg.ConstrType_CONSTR_ATTR_NOT_DEFERRABLE, pg.ConstrType_CONSTR_ATTR_IMMEDIATE:
	case pg.ConstrType_CONSTR_NOTNULL:
		table.Columns[c.column].NotNull = true
	case pg.ConstrType_CONSTR_DEFAULT:
		column := &table.Columns[c.column]
		column.Default, err = s.binder.Default(c.RawExpr, column.Field)
	case pg.ConstrType_CONSTR_CHECK:
		err = s.addCheck(table, c)
	case pg.ConstrType_CONSTR_PRIMARY, pg.ConstrType_CONSTR_UNIQUE:
		err = addKey(table, c)
	default:
		err = pgerr.Unsupported(cmp.Or(unsupportedConstraints[c.Contype], "DEFERRABLE")).At(c.Location)
	}
	return err
}

var unsupportedConstraints = map[pg.ConstrType]string{
	pg.ConstrType_CONSTR_IDENTITY: "an identity column", pg.ConstrType_CONSTR_GENERATED: "a generated column",
	pg.ConstrType_CONSTR_FOREIGN: "FOREIGN KEY", pg.ConstrType_CONSTR_EXCLUSION: "EXCLUDE",
}

func (s *statement) addCheck(table *catalog.Table, c constraint) error {
	condition, err := s.binder.Check(c.RawExpr, table.Name.Name, table.Vars())
	if err != nil {
		return err
	}
	var used []string
	condition.FreeVars(func(v *expr.Expr) { used = append(used, v.Name) })
	if used = slices.Compact(used); len(used) > 1 {
		used = nil
	}
	name, err := constraintName(table, c, strings.Join(used, ""), "check")
	table.Checks = append(table.Checks, catalog.Check{Constraint: catalog.Constraint{Name: name}, Condition: condition})
	return err
}

func addKey(table *catalog.Table, c constraint) (err error) {
	key := catalog.Key{Primary: c.Contype == pg.ConstrType_CONSTR_PRIMARY}
	switch {
	case c.Deferrable:
		return pgerr.Unsupported("DEFERRABLE").At(c.Location)
	case c.NullsNotDistinct:
		return pgerr.Unsupported("NULLS NOT DISTINCT").At(c.Location)
	case len(c.Including) > 0 || len(c.Options) > 0 || c.Indexname != "" || c.Indexspace != "":
		return pgerr.Unsupported("an index parameter").At(c.Location)
	case key.Primary && slices.ContainsFunc(table.Keys, func(k catalog.Key) bool { return k.Primary }):
		return pgerr.New(pgerr.InvalidTableDefinition, `multiple primary keys for table "%s" are not allowed`, table.Name.Name).At(c.Location)
	}
	if key.Columns, err = keyColumns(table, c, key.Primary); err != nil {
		return err
	}
	var names []string
	for _, position := range key.Columns {
		column := &table.Columns[position]
		if !column.Type.Ordered() {
			return pgerr.New(pgerr.UndefinedObject, `data type %s has no default operator class for access method "btree"`, column.Type).
				WithHint("You must specify an operator class for the index or define a default operator class for the data type.")
		}
		names, column.NotNull = append(names, column.Name), column.NotNull || key.Primary
	}
	if key.Primary {
		key.Name, err = constraintName(table, c, "", "pkey")
		table.Keys = slices.Insert(table.Keys, 0, key)
	} else {
		key.Name, err = constraintName(table, c, strings.Join(names, "_"), "key")
		table.Keys = append(table.Keys, key)
	}
	return err
}

func keyColumns(table *catalog.Table, c constraint, primary bool) (positions []int, err error) {
	if c.column >= 0 {
		return []int{c.column}, nil
	}
	kind := "unique"
	if primary {
		kind = "primary key"
	}
	for _, node := range c.Keys {
		position := slices.IndexFunc(table.Columns, func(column catalog.Column) bool { return column.Name == word(node) })
		switch {
		case position < 0:
			return nil, pgerr.New(pgerr.UndefinedColumn, `column "%s" named in key does not exist`, word(node)).At(c.Location)
		case slices.Contains(positions, position):
			return nil, pgerr.New(pgerr.DuplicateColumn, `column "%s" appears twice in %s constraint`, word(node), kind).At(c.Location)
		}
		positions = append(positions, position)
	}
	return positions, nil
}

// constraintName returns the name that was written, or else makes one up.
func constraintName(table *catalog.Table, c constraint, columns, label string) (string, error) {
	taken := func(name string) bool {
		return slices.ContainsFunc(table.Keys, func(k catalog.Key) bool { return k.Name == name }) ||
			slices.ContainsFunc(table.Checks, func(k catalog.Check) bool { return k.Name == name })
	}
	switch {
	case c.Conname == "":
		return chooseName(table.Name.Name, columns, label, taken), nil
	case taken(c.Conname):
		return "", pgerr.New(pgerr.DuplicateObject, `constraint "%s" for relation "%s" already exists`, c.Conname, table.Name.Name)
	}
	return c.Conname, nil
}
