package tables

import (
	"cmp"
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/pgflat/pgflat/exec/ddl/edit"
	"github.com/pgflat/pgflat/exec/ddl/indexes"
	"github.com/pgflat/pgflat/internal/expr"
	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/internal/types"
	"github.com/pgflat/pgflat/sql/parse"
	"github.com/pgflat/pgflat/storage/catalog"
)

const maxColumns = 1600

var serialTypes = map[string]*types.Type{
	"smallserial": types.Int2.Type, "serial2": types.Int2.Type, "serial": types.Int4.Type, "serial4": types.Int4.Type,
	"bigserial": types.Int8.Type, "serial8": types.Int8.Type,
}

func newColumn(field types.Field, number int16) catalog.Column {
	return catalog.Column{Field: field, Number: number, Var: expr.NewVar(field.Name, field.Type, field.Typmod)}
}

// plainColumn resolves the type and collation of a column.
func plainColumn(ed *edit.Editor, name string, def *pg.ColumnDef, number int16) (catalog.Column, error) {
	t, typmod, err := ed.Binder.Type(def.TypeName)
	switch {
	case err != nil:
		return catalog.Column{}, err
	case def.TypeName.Setof:
		return catalog.Column{}, pgerr.New(pgerr.InvalidTableDefinition, `column "%s" cannot be declared SETOF`, name)
	}
	column := newColumn(types.Field{Name: name, Type: t, Typmod: typmod}, number)
	column.Collation, err = ed.Collation(def.CollClause, t)
	return column, err
}

// defineColumn appends a bare column to a private table, and returns the clauses that were written
// with it or that its type implies.
func defineColumn(ed *edit.Editor, table *catalog.Table, def *pg.ColumnDef) (clauses []Constraint, err error) {
	if table.LastNumber++; table.LastNumber > maxColumns {
		return nil, tooManyColumns()
	}
	var column catalog.Column
	switch serial := serialTypes[edit.Written(edit.RangeVar(def.TypeName.Names))]; {
	case serial == nil:
		column, err = plainColumn(ed, def.Colname, def, table.LastNumber)
	case len(def.TypeName.ArrayBounds) > 0:
		err = pgerr.New(pgerr.FeatureNotSupported, "array of serial is not implemented").At(def.TypeName.Location)
	case len(def.TypeName.Typmods) > 0:
		err = pgerr.New(pgerr.SyntaxError, `type modifier is not allowed for type "%s"`, serial).At(def.TypeName.Location)
	default:
		column = newColumn(types.Field{Name: def.Colname, Type: serial, Typmod: types.NoTypmod}, table.LastNumber)
		clauses = []Constraint{{Constraint: &pg.Constraint{Contype: pg.ConstrType_CONSTR_DEFAULT, Location: -1}, column: def.Colname}}
	}
	if err == nil {
		err = cmp.Or(setStorageMode(&column, def.StorageName), setCompression(&column, def.Compression))
	}
	if err != nil {
		return nil, err
	}
	table.Columns = append(table.Columns, column)
	own, err := columnClauses(def)
	if err != nil {
		return nil, err
	}
	clauses = append(own, clauses...)
	if slices.ContainsFunc(clauses, Constraint.drawsOnSequence) {
		clauses = append(clauses, Constraint{Constraint: &pg.Constraint{Contype: pg.ConstrType_CONSTR_NOTNULL, Location: -1}, column: def.Colname})
	}
	return clauses, checkClauses(table, clauses)
}

func setStorageMode(column *catalog.Column, mode string) error {
	switch mode = strings.ToLower(mode); {
	case mode == "" || mode == "default":
		mode = ""
	case !slices.Contains([]string{"plain", "external", "extended", "main"}, mode):
		return pgerr.New(pgerr.InvalidParameterValue, `invalid storage type "%s"`, mode)
	case mode != "plain" && column.Type.Len != -1:
		return pgerr.New(pgerr.FeatureNotSupported, "column data type %s can only have storage PLAIN", column.Type)
	}
	column.StorageMode = mode
	return nil
}

func setCompression(column *catalog.Column, method string) error {
	switch {
	case method == "" || method == "default":
		method = ""
	case column.Type.Len != -1:
		return pgerr.New(pgerr.FeatureNotSupported, "column data type %s does not support compression", column.Type)
	case method != "pglz" && method != "lz4":
		return pgerr.New(pgerr.InvalidParameterValue, `invalid compression method "%s"`, method)
	}
	column.Compression = method
	return nil
}

// defineValues gives the columns of a private table their defaults, sequences and generation
// expressions. The table is stored, though perhaps without those columns.
func defineValues(ed *edit.Editor, table *catalog.Table, clauses []Constraint) error {
	for _, c := range clauses {
		if c.Contype == pg.ConstrType_CONSTR_GENERATED {
			column := &table.Columns[catalog.ColumnNamed(table.Columns, c.column)]
			column.Generated, column.Virtual = true, parse.IsVirtual(c.Constraint)
		}
	}
	for _, c := range clauses {
		if c.column == "" {
			continue
		}
		var err error
		switch column := &table.Columns[catalog.ColumnNamed(table.Columns, c.column)]; {
		case c.Contype == pg.ConstrType_CONSTR_IDENTITY:
			err = makeIdentity(ed, table, column, c.Constraint)
		case c.Contype == pg.ConstrType_CONSTR_GENERATED:
			err = setGeneration(ed, table, column, c.RawExpr)
		case c.drawsOnSequence():
			err = makeSerial(ed, table, column)
		case c.Contype == pg.ConstrType_CONSTR_DEFAULT:
			err = setDefault(ed, column, c.RawExpr)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// setDefault sets the default of a column or, if node is nil, drops it.
func setDefault(ed *edit.Editor, column *catalog.Column, node *pg.Node) (err error) {
	if column.Default, column.DefaultOID = nil, 0; node == nil {
		return nil
	}
	value, err := ed.Binder.Default(node, column.Field)
	if err == nil && (value.Kind != expr.Const || !value.Value.IsNull(0)) {
		column.Default, column.DefaultOID = value, ed.Tx.NewOID()
	}
	return err
}

func setGeneration(ed *edit.Editor, table *catalog.Table, column *catalog.Column, node *pg.Node) error {
	value, err := ed.Binder.Generation(node, table, column.Field)
	if err != nil {
		return err
	}
	for _, other := range table.Columns {
		if other.Generated && value.Contains(other.Var.Equal) {
			return pgerr.New(pgerr.InvalidObjectDefinition, `cannot use generated column "%s" in column generation expression`, other.Name).
				WithDetail("A generated column cannot reference another generated column.")
		}
	}
	if indexes.MayVary(value) {
		return pgerr.New(pgerr.InvalidObjectDefinition, "generation expression is not immutable")
	}
	column.Default, column.DefaultOID = value, ed.Tx.NewOID()
	return checkVirtual(column, value)
}

// OutputColumns returns the columns for the result of a query that the statement has just bound. The
// first take the given names.
func OutputColumns(ed *edit.Editor, query *expr.Query, names []*pg.Node) []catalog.Column {
	columns := make([]catalog.Column, len(query.Outputs))
	for i, out := range query.Outputs {
		field := types.Field{Name: out.Name, Type: out.Expr.Type, Typmod: out.Expr.Typmod}
		if i < len(names) {
			field.Name = parse.Word(names[i])
		}
		columns[i] = newColumn(field, int16(i+1))
		columns[i].Collation = ed.Binder.CollationOf(out.Expr)
	}
	return columns
}

func tooManyColumns() error {
	return pgerr.New(pgerr.TooManyColumns, "tables can have at most %d columns", maxColumns)
}

// CheckColumns checks the columns of a table, view or composite type.
func CheckColumns(columns []catalog.Column) error {
	if len(columns) > maxColumns {
		return tooManyColumns()
	}
	seen := map[string]bool{}
	for _, column := range columns {
		if seen[column.Name] {
			return pgerr.RepeatedColumn(column.Name)
		}
		seen[column.Name] = true
		if edit.IsPseudo(column.Type) {
			return pgerr.New(pgerr.InvalidTableDefinition, `column "%s" has pseudo-type %s`, column.Name, column.Type)
		}
	}
	return nil
}

// checkColumnType checks the type of a column that an existing table or composite type is to have.
func checkColumnType(owner catalog.Object, column catalog.Column) error {
	if t := catalog.TypeOf(owner); contains(column.Type, t, map[*types.Type]bool{}) {
		return pgerr.New(pgerr.InvalidTableDefinition, "composite type %s cannot be made a member of itself", t)
	}
	return CheckColumns([]catalog.Column{column})
}

func contains(t, member *types.Type, seen map[*types.Type]bool) bool {
	if t == nil || seen[t] {
		return false
	}
	seen[t] = true
	return t.Is(member) || contains(t.Base, member, seen) || contains(t.Elem, member, seen) ||
		slices.ContainsFunc(t.Fields, func(f types.Field) bool { return contains(f.Type, member, seen) })
}

func CheckNotSystemColumn(name string) error {
	if catalog.SystemColumn(name) != nil {
		return pgerr.New(pgerr.DuplicateColumn, `column name "%s" conflicts with a system column name`, name)
	}
	return nil
}

// ColumnTaken returns the error for a new column's name, if an old one has it.
func ColumnTaken(owner catalog.Object, name string) *pgerr.Error {
	if catalog.ColumnNamed(catalog.ColumnsOf(owner), name) < 0 {
		return nil
	}
	return pgerr.New(pgerr.DuplicateColumn, `column "%s" of relation "%s" already exists`, name, owner.Identity().Name.Name)
}
