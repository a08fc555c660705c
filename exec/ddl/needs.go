package ddl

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

// Needs is needsOf for pg_depend.
func Needs(env bind.Env, root any, owner catalog.Object) (refs []catalog.Ref) {
	for _, n := range (&statement{Env: Env{Bind: env}}).needsOf(root, owner) {
		refs = append(refs, n.Ref)
	}
	return refs
}

// needsOf returns what the trees and references within root refer to. They may use the Vars of owner.
func (s *statement) needsOf(root any, owner catalog.Object) (needs []need) {
	columns := s.expandedColumns(root)
	for _, column := range catalog.ColumnsOf(owner) {
		if column.Var != nil {
			columns[column.Var.ID] = columnRef(owner, column.Number)
		}
	}
	add := func(oid types.OID, column int16) {
		needs = append(needs, need{Ref: catalog.Ref{OID: oid, Column: column}})
	}
	tree.Walk(root, func(place any) bool {
		switch node := place.(type) {
		case *catalog.Ref:
			add(node.OID, node.Column)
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
			needs = append(needs, s.needsOfType(*node)...)
		case **expr.Routine:
			add((*node).OID, 0)
			needs = append(needs, s.needsOfExtension(builtin.Of(*node).Extension, nil)...)
		case *expr.Expr:
			if column, ok := columns[node.ID]; ok && node.Kind == expr.Var {
				add(column.OID, column.Column)
				return false
			}
			needs = append(needs, s.needsOfNode(node)...)
		}
		return true
	})
	return needs
}

// expandedColumns returns the columns of tables and types that functions in FROM give as variables.
func (s *statement) expandedColumns(root any) map[expr.VarID]catalog.Ref {
	columns := map[expr.VarID]catalog.Ref{}
	tree.Walk(root, func(place any) bool {
		if source, ok := place.(*expr.Functions); ok {
			variables := source.Columns
			for _, call := range source.Calls {
				owner := s.Bind.Catalog.ByOID(call.Expr.Type.OID)
				for i, column := range catalog.ColumnsOf(owner) {
					if call.Expand && i < width(call) {
						columns[variables[i].ID] = columnRef(owner, column.Number)
					}
				}
				variables = variables[width(call):]
			}
		}
		return true
	})
	return columns
}

// needsOfNode returns the relation that a constant names, or the column that a field selection reads.
func (s *statement) needsOfNode(e *expr.Expr) []need {
	switch {
	case e.Kind == expr.Const && e.Type.Is(types.RegClass) && !e.Value.IsNull(0):
		return []need{{Ref: catalog.Ref{OID: types.Values[types.OID](e.Value)[0]}}}
	case e.Kind == expr.Field:
		owner := s.Bind.Catalog.ByOID(e.Args[0].Type.Underlying().OID)
		if columns := catalog.ColumnsOf(owner); e.Index < len(columns) {
			return []need{{Ref: columnRef(owner, columns[e.Index].Number)}}
		}
	}
	return nil
}

func (s *statement) needsOfType(t *types.Type) (needs []need) {
	if owner := s.Bind.Catalog.ByOID(t.OID); owner != nil {
		return []need{{catalog.Ref{OID: owner.Identity().OID}, t}}
	}
	element := cmp.Or(t.Elem, t)
	for _, field := range element.Fields {
		needs = append(needs, s.needsOfType(field.Type)...)
	}
	return append(needs, s.needsOfExtension(element.Extension, t)...)
}

func (s *statement) needsOfExtension(name string, via *types.Type) []need {
	if extension := s.Bind.Catalog.Extension(name); extension != nil {
		return []need{{catalog.Ref{OID: extension.OID}, via}}
	}
	return nil
}

// users returns the parts of other objects that need a column, and its own table's policies that do.
func (s *statement) users(column catalog.Ref) []*part {
	var all []*part
	if table, ok := s.Tx.Catalog().ByOID(column.OID).(*catalog.Table); ok {
		all = s.policyParts(table)
	}
	for _, object := range s.Tx.Catalog().Dependents(column.OID) {
		all = append(all, s.parts(object)...)
	}
	return slices.DeleteFunc(all, func(p *part) bool { return !slices.ContainsFunc(p.needs, func(n need) bool { return n.Ref == column }) })
}

// storable returns a copy of a tree that can outlive changes to what it reads: it lists only the
// table columns that it uses, by Number, and has no copy of any view.
func storable[T any](s *statement, root T) T {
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
		for i, column := range s.table(scan.OID).Columns {
			if used[all[i].ID] {
				scan.Columns, scan.Numbers = append(scan.Columns, all[i]), append(scan.Numbers, column.Number)
			}
		}
	}
	return root
}

// beneath returns all that an object needs, directly or through views.
func (s *statement) beneath(object catalog.Object) []types.OID {
	all := slices.Clone(object.Identity().Needs)
	for i := 0; i < len(all); i++ {
		if view, ok := s.Bind.Catalog.ByOID(all[i]).(*catalog.View); ok {
			all = append(all, slices.DeleteFunc(slices.Clone(view.Needs), func(oid types.OID) bool { return slices.Contains(all, oid) })...)
		}
	}
	return all
}
