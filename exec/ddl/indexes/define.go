package indexes

import (
	"cmp"
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/pgflat/pgflat/exec/ddl/edit"
	"github.com/pgflat/pgflat/exec/ddl/tuning"
	"github.com/pgflat/pgflat/internal/expr"
	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/internal/types"
	"github.com/pgflat/pgflat/storage/catalog"
)

const maxIndexColumns = 32

// defineIndex returns the index that n describes, as yet without a name.
func defineIndex(ed *edit.Editor, table *catalog.Table, n *pg.IndexStmt) (*catalog.Index, error) {
	if len(n.IndexParams)+len(n.IndexIncludingParams) > maxIndexColumns {
		return nil, pgerr.New(pgerr.TooManyColumns, "cannot use more than %d columns in an index", maxIndexColumns)
	}
	if err := CheckTablespace(n.TableSpace); err != nil {
		return nil, err
	}
	method, err := indexMethod(ed, n.AccessMethod)
	if err != nil {
		return nil, err
	}
	switch {
	case n.Unique && method.Name != catalog.BTree:
		return nil, methodLacks(method, "unique indexes")
	case len(n.IndexIncludingParams) > 0 && !method.Include:
		return nil, methodLacks(method, "included columns")
	case len(n.IndexParams) > 1 && !method.MultiColumn:
		return nil, methodLacks(method, "multicolumn indexes")
	}
	index := &catalog.Index{Method: method.Name, Unique: n.Unique, NullsNotDistinct: n.NullsNotDistinct}
	if n.WhereClause != nil {
		if index.Where, err = ed.Binder.IndexPredicate(n.WhereClause, table); err != nil {
			return nil, err
		}
		if MayVary(index.Where) {
			return nil, pgerr.New(pgerr.InvalidObjectDefinition, "functions in index predicate must be marked IMMUTABLE")
		}
	}
	if index.Options, err = tuning.IndexParameters[method.Name].With(nil, n.Options); err != nil {
		return nil, err
	}
	if err := defineKeys(ed, table, index, method, n.IndexParams); err != nil {
		return nil, err
	}
	for _, node := range n.IndexIncludingParams {
		number, err := includedColumn(table, node.GetIndexElem())
		if err != nil {
			return nil, err
		}
		index.Include = append(index.Include, number)
	}
	return index, cmp.Or(checkNoVirtualColumn(table, index, indexKind(n)), checkVectorIndex(table, index))
}

func indexKind(n *pg.IndexStmt) string {
	switch {
	case n.Primary:
		return "primary keys"
	case n.Isconstraint:
		return "unique constraints"
	}
	return "indexes"
}

func CheckTablespace(name string) error {
	if name != "" && name != "pg_default" {
		return pgerr.New(pgerr.UndefinedObject, `tablespace "%s" does not exist`, name)
	}
	return nil
}

func indexMethod(ed *edit.Editor, name string) (*catalog.Method, error) {
	for i, method := range catalog.Methods {
		if method.Name == name && (method.Extension == "" || ed.Bind.Catalog.Extension(method.Extension) != nil) {
			return &catalog.Methods[i], nil
		}
	}
	return nil, pgerr.New(pgerr.UndefinedObject, `access method "%s" does not exist`, name)
}

func methodLacks(method *catalog.Method, feature string) error {
	return pgerr.New(pgerr.FeatureNotSupported, `access method "%s" does not support %s`, method.Name, feature)
}

func defineKeys(ed *edit.Editor, table *catalog.Table, index *catalog.Index, method *catalog.Method, nodes []*pg.Node) error {
	var names []string
	for _, node := range nodes {
		n := node.GetIndexElem()
		key, t, err := keyValue(ed, table, n)
		if err != nil {
			return err
		}
		if err := chooseClass(ed, &key, method, t, edit.RangeVar(n.Opclass)); err != nil {
			return err
		}
		if key.ClassOptions, err = tuning.ClassOptions(method, key.Class, n.Opclassopts); err != nil {
			return err
		}
		if feature := orderingOption(n); feature != "" && method.Name != catalog.BTree {
			return methodLacks(method, feature)
		}
		if edit.IsPseudo(t) {
			return pgerr.New(pgerr.InvalidTableDefinition, `column "%s" has pseudo-type %s`, key.Name, t)
		}
		key.Name, key.Descending = unusedName(key.Name, names), n.Ordering == pg.SortByDir_SORTBY_DESC
		key.NullsFirst = n.NullsOrdering == pg.SortByNulls_SORTBY_NULLS_FIRST || key.Descending && n.NullsOrdering != pg.SortByNulls_SORTBY_NULLS_LAST
		index.Keys, names = append(index.Keys, key), append(names, key.Name)
	}
	return nil
}

func orderingOption(n *pg.IndexElem) string {
	switch {
	case n.Ordering > pg.SortByDir_SORTBY_DEFAULT:
		return "ASC/DESC options"
	case n.NullsOrdering > pg.SortByNulls_SORTBY_NULLS_DEFAULT:
		return "NULLS FIRST/LAST options"
	}
	return ""
}

// keyValue returns a key with its column or expression and its collation, and its type.
func keyValue(ed *edit.Editor, table *catalog.Table, n *pg.IndexElem) (key catalog.IndexKey, t *types.Type, err error) {
	collation := n.Expr.GetCollateClause()
	if n.Collation != nil {
		collation = &pg.CollateClause{Collname: n.Collation, Location: -1}
	}
	var e *expr.Expr
	if key.Name = n.Name; n.Expr != nil {
		e, key.Name, err = ed.Binder.IndexKey(n.Expr, table)
	} else {
		var column *catalog.Column
		column, err = indexedColumn(table, n.Name)
		e = cmp.Or(column, &catalog.Column{}).Var
	}
	switch {
	case err != nil:
		return key, nil, err
	case MayVary(e):
		return key, nil, pgerr.New(pgerr.InvalidObjectDefinition, "functions in index expression must be marked IMMUTABLE")
	case e.Kind == expr.Var:
		key.Column = table.Columns[slices.IndexFunc(table.Vars(), e.Equal)].Number
	default:
		key.Expr = e
	}
	if collation != nil {
		key.Collation = edit.RangeVar(collation.Collname).Relname
	}
	_, err = ed.Collation(collation, e.Type)
	return key, e.Type, err
}

// MayVary reports whether e could give one row different values at different times.
func MayVary(e *expr.Expr) bool {
	followsSettings := func(t *types.Type) bool {
		t = t.Underlying()
		return t.Elem != nil || t.Category == types.EnumCategory || t.Category == types.CompositeCategory ||
			slices.Contains([]string{"date", "timestamp", "timestamptz", "interval", "record", "regclass", "regtype"}, t.Name)
	}
	return e.Contains(func(e *expr.Expr) bool {
		return e.Func != nil && e.Func.Volatility != expr.Immutable || e.Kind == expr.ViaText && (followsSettings(e.Type) || followsSettings(e.Args[0].Type))
	})
}

func indexedColumn(table *catalog.Table, name string) (*catalog.Column, error) {
	if i := catalog.ColumnNamed(table.Columns, name); i >= 0 {
		return &table.Columns[i], nil
	}
	return nil, pgerr.New(pgerr.UndefinedColumn, `column "%s" does not exist`, name)
}

func includedColumn(table *catalog.Table, n *pg.IndexElem) (int16, error) {
	feature := orderingOption(n)
	switch {
	case n.Expr != nil:
		return 0, pgerr.New(pgerr.FeatureNotSupported, "expressions are not supported in included columns")
	case n.Collation != nil:
		feature = "a collation"
	case n.Opclass != nil:
		feature = "an operator class"
	}
	column, err := indexedColumn(table, n.Name)
	if err != nil {
		return 0, err
	}
	if feature != "" {
		return 0, pgerr.New(pgerr.InvalidObjectDefinition, "including column does not support %s", feature)
	}
	return column.Number, nil
}

// chooseClass gives a key of type t the operator class that is named, or else the default one.
func chooseClass(ed *edit.Editor, key *catalog.IndexKey, method *catalog.Method, t *types.Type, name *pg.RangeVar) error {
	var usual, named *catalog.OperatorClass
	for i, class := range slices.Backward(method.Classes) {
		if class.Default && class.Type == classType(t) {
			usual = &method.Classes[i]
		}
		if class.Name == name.Relname && seesClass(ed, method, class, name.Schemaname) {
			named = &method.Classes[i]
		}
	}
	switch {
	case name.Relname == "" && usual == nil:
		return pgerr.New(pgerr.UndefinedObject, `data type %s has no default operator class for access method "%s"`, t, method.Name).
			WithHint("You must specify an operator class for the index or define a default operator class for the data type.")
	case name.Relname == "":
		named = usual
	case named == nil && name.Schemaname != "":
		return pgerr.New(pgerr.UndefinedObject, `operator class "%s.%s" does not exist for access method "%s"`, name.Schemaname, name.Relname, method.Name)
	case named == nil:
		return pgerr.New(pgerr.UndefinedObject, `operator class "%s" does not exist for access method "%s"`, name.Relname, method.Name)
	case named.Type != classType(t) && relabels[classType(t)] != named.Type:
		return pgerr.New(pgerr.DatatypeMismatch, `operator class "%s" does not accept data type %s`, named.Name, t)
	}
	if key.Class, key.ClassDefault = named.Name, named == usual; method.Name == catalog.BTree && !edit.IsPseudo(t) {
		return t.CheckOrdered()
	}
	if method.Name == "hash" && !edit.IsPseudo(t) {
		return t.CheckEquality()
	}
	return nil
}

// relabels has the types that a class for another type accepts as they are.
var relabels = map[string]string{"text": "bpchar", "bit": "varbit", "varbit": "bit"}

// classType returns the name of the type whose operator classes serve t.
func classType(t *types.Type) string {
	switch t = t.Underlying(); {
	case t.Elem != nil:
		return "anyarray"
	case t.Category == types.EnumCategory:
		return "anyenum"
	case t.Category == types.CompositeCategory:
		return "record"
	}
	return cmp.Or(map[string]string{"varchar": "text", "cidr": "inet", "regclass": "oid", "regtype": "oid"}[t.Name], t.Name)
}

func seesClass(ed *edit.Editor, method *catalog.Method, class catalog.OperatorClass, qualifier string) bool {
	home := catalog.SystemSchema
	if extension := ed.Bind.Catalog.Extension(method.Extension); extension != nil {
		home = extension.Name.Schema
	} else if t := types.ByName(class.Type); t != nil && t.Extension != "" {
		return true // whoever has a column of the type has its extension
	}
	return slices.Contains(ed.Bind.Schemas(qualifier), home)
}

func checkNoVirtualColumn(table *catalog.Table, index *catalog.Index, kind string) error {
	for _, column := range table.Columns {
		reads := func(e *expr.Expr) bool { return e != nil && e.Contains(column.Var.Equal) }
		isKey := func(key catalog.IndexKey) bool { return key.Column == column.Number || reads(key.Expr) }
		if column.Virtual && (slices.ContainsFunc(index.Keys, isKey) || slices.Contains(index.Include, column.Number) || reads(index.Where)) {
			return edit.VirtualRefuses(kind)
		}
	}
	return nil
}
