package depend

import (
	"cmp"
	"slices"

	"github.com/pgflat/pgflat/functions/builtin"
	"github.com/pgflat/pgflat/internal/expr"
	"github.com/pgflat/pgflat/internal/tree"
	"github.com/pgflat/pgflat/internal/types"
	"github.com/pgflat/pgflat/sql/bind"
	"github.com/pgflat/pgflat/storage/catalog"
)

// Needs is NeedsOf for pg_depend.
func Needs(env bind.Env, root any, owner catalog.Object) (refs []catalog.Ref) {
	for _, n := range (Graph{&env}).NeedsOf(root, owner) {
		refs = append(refs, n.Ref)
	}
	return refs
}

// NeedsOf returns what the trees and references within root refer to. They may use the Vars of owner.
func (g Graph) NeedsOf(root any, owner catalog.Object) (needs []Need) {
	columnOf := g.variablesIn(root, owner)
	add := func(oid types.OID, column int16) {
		needs = append(needs, Need{Ref: catalog.Ref{OID: oid, Column: column}})
	}
	tree.Walk(root, func(place any) bool {
		switch node := place.(type) {
		case *catalog.Ref:
			add(node.OID, node.Column)
		case *expr.Query:
			for _, key := range g.groupedKeys(node) {
				add(key.OID, 0)
			}
		case *expr.Table:
			add(node.OID, 0)
			for _, number := range node.Numbers {
				add(node.OID, number)
			}
		case *expr.Derived:
			add(node.View, 0)
		case *expr.Relation: // defines variables, which need not be used
			return false
		case **types.Type:
			needs = append(needs, g.needsOfType(*node)...)
		case **expr.Routine:
			add((*node).OID, 0)
			needs = append(needs, g.needsOfExtension(builtin.Of(*node).Extension, nil)...)
		case *expr.Expr:
			if column, ok := columnOf(node); ok {
				add(column.OID, column.Column)
				return false
			}
			needs = append(needs, g.needsOfNode(node)...)
		}
		return true
	})
	return needs
}

// groupedKeys returns the primary keys by which a query groups in order to show other columns of their tables.
func (g Graph) groupedKeys(q *expr.Query) (keys []*catalog.Index) {
	if q.Grouping == nil {
		return nil
	}
	tree.Each(&q.From, func(scan *expr.Table) bool {
		shows := func(call *expr.AggregateCall) bool { return slices.ContainsFunc(scan.Columns, call.Var.Equal) }
		table, exists := g.Names.Catalog.ByOID(scan.OID).(*catalog.Table)
		if exists && table.PrimaryKey() != nil && slices.ContainsFunc(q.Grouping.Aggregates, shows) {
			keys = append(keys, table.PrimaryKey())
		}
		return false
	})
	return keys
}

// variablesIn returns a function that tells which column a node within root stands for, if any.
func (g Graph) variablesIn(root any, owner catalog.Object) func(*expr.Expr) (catalog.Ref, bool) {
	own := catalog.ColumnsOf(owner)
	var expanded map[expr.VarID]catalog.Ref
	return func(e *expr.Expr) (ref catalog.Ref, ok bool) {
		if e.Kind != expr.Var {
			return ref, false
		}
		for i := range own {
			if v := own[i].Var; v != nil && v.ID == e.ID {
				return ColumnRef(owner, own[i].Number), true
			}
		}
		if expanded == nil {
			expanded = g.expandedColumns(root)
		}
		ref, ok = expanded[e.ID]
		return ref, ok
	}
}

// expandedColumns returns the columns of tables and types that functions in FROM give as variables.
func (g Graph) expandedColumns(root any) map[expr.VarID]catalog.Ref {
	columns := map[expr.VarID]catalog.Ref{}
	tree.Walk(root, func(place any) bool {
		if source, ok := place.(*expr.Functions); ok {
			variables := source.Columns
			for _, call := range source.Calls {
				owner := g.Names.Catalog.ByOID(call.Expr.Type.OID)
				for i, column := range catalog.ColumnsOf(owner) {
					if call.Expand && i < Width(call) {
						columns[variables[i].ID] = ColumnRef(owner, column.Number)
					}
				}
				variables = variables[Width(call):]
			}
		}
		return true
	})
	return columns
}

// needsOfNode returns the relation that a constant names, or the column that a field selection reads.
func (g Graph) needsOfNode(e *expr.Expr) []Need {
	switch {
	case e.Kind == expr.Const && e.Type.Is(types.RegClass) && !e.Value.IsNull(0):
		return []Need{{Ref: catalog.Ref{OID: types.Values[types.OID](e.Value)[0]}}}
	case e.Kind == expr.Field:
		owner := g.Names.Catalog.ByOID(e.Args[0].Type.Underlying().OID)
		if columns := catalog.ColumnsOf(owner); e.Index < len(columns) {
			return []Need{{Ref: ColumnRef(owner, columns[e.Index].Number)}}
		}
	}
	return nil
}

func (g Graph) needsOfType(t *types.Type) (needs []Need) {
	if owner := g.Names.Catalog.ByOID(t.OID); owner != nil {
		return []Need{{catalog.Ref{OID: owner.Identity().OID}, t}}
	}
	element := cmp.Or(t.Elem, t)
	for _, field := range element.Fields {
		needs = append(needs, g.needsOfType(field.Type)...)
	}
	return append(needs, g.needsOfExtension(element.Extension, t)...)
}

func (g Graph) needsOfExtension(name string, via *types.Type) []Need {
	if extension := g.Names.Catalog.Extension(name); extension != nil {
		return []Need{{catalog.Ref{OID: extension.OID}, via}}
	}
	return nil
}

// Storable returns a copy of a tree that can outlive changes to what it reads: it lists only the
// table columns that it uses, by Number, and has no copy of any view.
func Storable[T any](g Graph, root T) T {
	root = tree.Clone(root)
	used := map[expr.VarID]bool{}
	var scans []*expr.Table
	tree.Walk(root, func(place any) bool {
		switch node := place.(type) {
		case *expr.Table:
			scans = append(scans, node)
		case *expr.Derived:
			if node.View != 0 {
				node.Query = nil
			}
		case *expr.Relation:
			return false
		case *expr.Expr:
			used[node.ID] = true
		}
		return true
	})
	for _, scan := range scans {
		all := scan.Columns
		scan.Columns, scan.Numbers, scan.Stored = nil, nil, true
		for i, column := range g.Table(scan.OID).Columns {
			if used[all[i].ID] {
				scan.Columns, scan.Numbers = append(scan.Columns, all[i]), append(scan.Numbers, column.Number)
			}
		}
	}
	return root
}

// Beneath returns all that an object needs, directly or through views.
func (g Graph) Beneath(object catalog.Object) []types.OID {
	all := slices.Clone(object.Identity().Needs)
	for i := 0; i < len(all); i++ {
		if view, ok := g.Names.Catalog.ByOID(all[i]).(*catalog.View); ok {
			all = append(all, slices.DeleteFunc(slices.Clone(view.Needs), func(oid types.OID) bool { return slices.Contains(all, oid) })...)
		}
	}
	return all
}

// Width returns the number of columns that a function in FROM has.
func Width(call expr.FunctionRows) int {
	if call.Expand {
		return len(call.Expr.Type.Fields)
	}
	return 1
}

// Table returns a table as it is now.
func (g Graph) Table(oid types.OID) *catalog.Table {
	return g.Names.Catalog.ByOID(oid).(*catalog.Table)
}
