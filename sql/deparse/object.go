package deparse

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/pgflat/pgflat/internal/expr"
	"github.com/pgflat/pgflat/internal/ident"
	"github.com/pgflat/pgflat/internal/lists"
	"github.com/pgflat/pgflat/internal/types"
	"github.com/pgflat/pgflat/storage/catalog"
)

// The methods in this file return "" for an object that does not exist.

// The parts of an object that a Tree can name besides those that have an OID.
const (
	IndexKeys types.OID = iota
	IndexPredicate
	DomainDefault
	PolicyUsing
	PolicyCheck
)

const treeFormat = "{TREE :owner %d :part %d}"

// Tree returns the pg_node_tree value for a stored expression: a reference, for Tree to print.
func Tree(owner, part types.OID) string { return fmt.Sprintf(treeFormat, owner, part) }

// Tree returns the expression that a pg_node_tree value refers to.
func (p *Printer) Tree(reference string) string {
	var owner, part types.OID
	for word := range strings.FieldsSeq(strings.TrimSuffix(reference, "}")) {
		if number, err := strconv.ParseUint(word, 10, 32); err == nil {
			owner, part = part, types.OID(number)
		}
	}
	if part == PolicyUsing || part == PolicyCheck {
		return p.policy(owner, part)
	}
	object := p.Env.Catalog.ByOID(owner)
	p.nameColumns(object)
	var found []*expr.Expr
	for _, column := range catalog.ColumnsOf(object) {
		if column.DefaultOID == part && column.Default != nil {
			found = append(found, column.Default)
		}
	}
	for _, check := range checksOf(object) {
		if check.OID == part {
			found = append(found, check.Condition)
		}
	}
	switch o := object.(type) {
	case *catalog.Type:
		if part == DomainDefault {
			found = append(found, o.Default)
		}
	case *catalog.Function:
		for _, param := range o.Params {
			found = append(found, param.Default)
		}
	case *catalog.Index:
		if found = []*expr.Expr{o.Where}; part == IndexKeys {
			found = nil
			for _, key := range o.Keys {
				found = append(found, key.Expr)
			}
		}
	}
	return commas(slices.DeleteFunc(found, func(e *expr.Expr) bool { return e == nil }), p.Stored)
}

func checksOf(object catalog.Object) []catalog.Check {
	switch o := object.(type) {
	case *catalog.Table:
		return o.Checks
	case *catalog.Type:
		return o.Checks
	}
	return nil
}

// nameColumns spells the variables of an object's own expressions by their present names.
func (p *Printer) nameColumns(object catalog.Object) {
	switch o := object.(type) {
	case *catalog.Index:
		p.nameColumns(p.Env.Catalog.ByOID(o.Table))
	case *catalog.Table:
		for i := range o.Columns {
			column := &o.Columns[i]
			set(&p.spelled, column.Var, func() string { return ident.Quote(column.Name) })
		}
	case *catalog.Type:
		if o.Value != nil {
			set(&p.spelled, o.Value, func() string { return "VALUE" })
		}
	}
}

func columnNames(table *catalog.Table, numbers []int16) string {
	return commas(numbers, func(number int16) string { return ident.Quote(table.Columns[table.Position(number)].Name) })
}

// View returns the query of a view or materialized view.
func (p *Printer) View(oid types.OID) string {
	var query *expr.Query
	object := p.Env.Catalog.ByOID(oid)
	switch o := object.(type) {
	case *catalog.View:
		query = o.Definition()
	case *catalog.Table:
		query = o.Query
	}
	if query == nil {
		return ""
	}
	return finish(p.query(query, lists.Map(catalog.TypeOf(object).Fields, func(f types.Field) string { return f.Name }))) + ";"
}

// Index returns the statement that creates an index or, if column is not 0, that one of its keys.
func (p *Printer) Index(oid types.OID, column int) string {
	index, ok := p.Env.Catalog.ByOID(oid).(*catalog.Index)
	if !ok {
		return ""
	}
	table := p.Env.Catalog.ByOID(index.Table).(*catalog.Table)
	if index.Where != nil || slices.ContainsFunc(index.Keys, func(key catalog.IndexKey) bool { return key.Expr != nil }) {
		p.nameColumns(table)
	}
	keys := lists.Map(index.Keys, func(key catalog.IndexKey) string { return p.indexKey(table, key) })
	if all := append(keys, lists.Map(index.Include, func(n int16) string { return columnNames(table, []int16{n}) })...); column != 0 {
		return strings.Join(all[min(max(column-1, 0), len(all)):min(max(column, 0), len(all))], "")
	}
	for i, key := range index.Keys {
		keys[i] += when(key.Collation != "", " COLLATE "+ident.Quote(key.Collation))
		if !key.ClassDefault || key.ClassOptions != nil {
			extension := table.KeyExprs(index)[i].Type.Underlying().Extension
			if index.Method == "hnsw" || index.Method == "ivfflat" {
				extension = types.Vector.Extension
			}
			keys[i] += " " + p.extensionPrefix(extension) + key.Class + when(key.ClassOptions != nil, " ("+options(key.ClassOptions)+")")
		}
		keys[i] += direction(key.Descending, key.NullsFirst)
	}
	name := p.qualified(table.Name)
	if p.Pretty {
		name = p.relationName(table)
	}
	text := "CREATE " + when(index.Unique, "UNIQUE ") + "INDEX " + ident.Quote(index.Name.Name) + " ON " + name + " USING " + index.Method +
		" (" + strings.Join(keys, ", ") + ")" + included(table, index) + when(index.NullsNotDistinct, " NULLS NOT DISTINCT") +
		when(len(index.Options) > 0, " WITH ("+options(index.Options)+")")
	if index.Where != nil {
		text += " WHERE " + p.Stored(index.Where)
	}
	return text
}

func (p *Printer) indexKey(table *catalog.Table, key catalog.IndexKey) string {
	if key.Expr == nil {
		return columnNames(table, []int16{key.Column})
	}
	e := p.resolve(key.Expr)
	if p.hasSyntax(e) && e.Written != expr.AsFunction {
		return "(" + p.Expr(e) + ")"
	}
	if e.Kind == expr.Call && !isOperator(e) && !isCast(e) || keywords[e.Kind] != "" && e.Kind != expr.RowOf && !isOperation(e) {
		return p.Stored(e)
	}
	return "(" + p.Stored(e) + ")"
}

func included(table *catalog.Table, index *catalog.Index) string {
	return when(len(index.Include) > 0, " INCLUDE ("+columnNames(table, index.Include)+")")
}

func options(assignments []string) string {
	return commas(assignments, func(assignment string) string {
		name, value, _ := strings.Cut(assignment, "=")
		if ident.Quote(value) != value {
			value = literal(value)
		}
		return name + "=" + value
	})
}

func deferral(deferrable, initiallyDeferred bool) string {
	return when(deferrable, " DEFERRABLE") + when(initiallyDeferred, " INITIALLY DEFERRED")
}

// Constraint returns the definition of a constraint.
func (p *Printer) Constraint(oid types.OID) string {
	owner := p.Env.Catalog.OwnerOfPart(oid)
	for _, check := range checksOf(owner) {
		if check.OID == oid {
			p.nameColumns(owner)
			return "CHECK (" + p.Stored(check.Condition) + ")" + when(check.NotValid, " NOT VALID")
		}
	}
	table, ok := owner.(*catalog.Table)
	if !ok {
		return when(catalog.KindOf(owner) == catalog.DomainKind, "NOT NULL")
	}
	for i := range table.Columns {
		if column := &table.Columns[i]; column.NotNull && column.NotNullConstraint.OID == oid {
			return "NOT NULL " + ident.Quote(column.Name)
		}
	}
	for _, index := range table.Indexes {
		if index.Constraint == oid {
			return when(index.Primary, "PRIMARY KEY") + when(!index.Primary, "UNIQUE") + when(index.NullsNotDistinct, " NULLS NOT DISTINCT") +
				" (" + columnNames(table, index.Columns()) + ")" + included(table, index) + deferral(index.Deferrable, index.InitiallyDeferred)
		}
	}
	for _, trigger := range table.Triggers {
		if trigger.Constraint.OID == oid {
			return "TRIGGER" + deferral(trigger.Deferrable, trigger.InitiallyDeferred)
		}
	}
	if i := slices.IndexFunc(table.ForeignKeys, func(key catalog.ForeignKey) bool { return key.OID == oid }); i >= 0 {
		return p.foreignKey(table, &table.ForeignKeys[i])
	}
	return ""
}

var actions = map[catalog.Action]string{
	catalog.Restrict: "RESTRICT", catalog.Cascade: "CASCADE", catalog.SetNull: "SET NULL", catalog.SetDefault: "SET DEFAULT",
}

func (p *Printer) foreignKey(table *catalog.Table, key *catalog.ForeignKey) string {
	target := p.Env.Catalog.ByOID(key.Target()).(*catalog.Table)
	referenced := commas(key.Referenced, func(ref catalog.Ref) string { return columnNames(target, []int16{ref.Column}) })
	return "FOREIGN KEY (" + columnNames(table, key.Columns) + ") REFERENCES " + p.relationName(target) + "(" + referenced + ")" +
		when(key.MatchFull, " MATCH FULL") + when(key.OnUpdate != catalog.NoAction, " ON UPDATE "+actions[key.OnUpdate]) +
		when(key.OnDelete != catalog.NoAction, " ON DELETE "+actions[key.OnDelete]) +
		when(key.SetOnDelete != nil, " ("+columnNames(table, key.SetOnDelete)+")") +
		deferral(key.Deferrable, key.InitiallyDeferred) + when(key.NotValid, " NOT VALID")
}
