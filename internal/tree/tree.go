// Package tree walks and copies bound trees and the catalog objects that hold them, whatever their
// kinds of node. It works by reflection, and so is for what happens once in a statement.
//
// It follows exported fields, and takes types, values, routines and errors as leaves.
//
// Invariants:
//   - A node that is reached twice, or through a cycle, is visited and copied once.
//   - A copy shares only leaves and unexported fields with its original, and a Shell its trees too.
package tree

import (
	"reflect"
	"sync"

	"github.com/pgflat/pgflat/internal/expr"
	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/internal/types"
)

func isLeaf(t reflect.Type) bool {
	switch t {
	case reflect.TypeFor[*types.Type](), reflect.TypeFor[*types.Column](), reflect.TypeFor[*expr.Routine](), reflect.TypeFor[*pgerr.Error]():
		return true
	}
	return false
}

// branches holds, for each type of struct, the fields that may lead to a node or a leaf.
var branches sync.Map

func branchesOf(t reflect.Type) []int {
	known, ok := branches.Load(t)
	if !ok {
		var fields []int
		for i := range t.NumField() {
			if field := t.Field(i); field.IsExported() && !isScalar(field.Type) {
				fields = append(fields, i)
			}
		}
		known, _ = branches.LoadOrStore(t, fields)
	}
	return known.([]int)
}

func isScalar(t reflect.Type) bool {
	return t.Kind() <= reflect.Complex128 || t.Kind() == reflect.String
}

// Walk calls visit with a pointer to each struct within root, and enters it if that returns true. It
// also passes a pointer to each field that holds a leaf. So visit may change a tree that is private.
func Walk(root any, visit func(place any) bool) {
	w := walker{visit: visit, exprs: map[*expr.Expr]bool{}}
	w.walk(reflect.ValueOf(root))
}

// Each is Walk for the nodes of one type. It enters all others.
func Each[N any](root any, visit func(node *N) bool) {
	Walk(root, func(place any) bool {
		node, ok := place.(*N)
		return !ok || visit(node)
	})
}

type walker struct {
	visit func(place any) bool
	exprs map[*expr.Expr]bool // that have been seen
	seen  map[any]bool        // the other nodes
}

func (w *walker) walk(v reflect.Value) {
	switch v.Kind() {
	case reflect.Interface:
		w.walk(v.Elem())
	case reflect.Slice:
		for i := range v.Len() {
			w.walk(v.Index(i))
		}
	case reflect.Pointer:
		switch {
		case v.IsNil():
		case v.Type() == reflect.TypeFor[*expr.Expr]():
			w.walkExpr(v.Interface().(*expr.Expr))
		case isLeaf(v.Type()):
			w.visit(v.Addr().Interface())
		case w.seen == nil:
			w.seen = map[any]bool{}
			fallthrough
		case !w.seen[v.Interface()]:
			w.seen[v.Interface()] = true
			w.walk(v.Elem())
		}
	case reflect.Struct:
		if !w.visit(v.Addr().Interface()) {
			return
		}
		for _, i := range branchesOf(v.Type()) {
			w.walk(v.Field(i))
		}
	}
}

// walkExpr is walk without reflection, for the node that most of any tree is made of.
func (w *walker) walkExpr(e *expr.Expr) {
	if e == nil || w.exprs[e] {
		return
	}
	if w.exprs[e] = true; !w.visit(e) {
		return
	}
	visitLeaf(w, &e.Type)
	for _, arg := range e.Args {
		w.walkExpr(arg)
	}
	visitLeaf(w, &e.Value)
	visitLeaf(w, &e.Func)
	visitLeaf(w, &e.Failure)
	if e.Sub != nil || e.Syntax != nil {
		w.walk(reflect.ValueOf(e.Sub))
		w.walk(reflect.ValueOf(e.Syntax))
	}
}

func visitLeaf[L any](w *walker, place **L) {
	if *place != nil {
		w.visit(place)
	}
}

// Clone returns a copy of root that shares only leaves with it.
func Clone[T any](root T) T {
	copies{}.detach(reflect.ValueOf(&root).Elem())
	return root
}

// Detach replaces all that a node refers to by copies, but for leaves.
func Detach(node any) { copies{}.detach(reflect.ValueOf(node).Elem()) }

// copies holds the copy of each node that has been reached.
type copies map[any]reflect.Value

// detach replaces all that v refers to by copies.
func (c copies) detach(v reflect.Value) {
	switch v.Kind() {
	case reflect.Interface:
		if !v.IsNil() {
			v.Set(c.of(v.Elem()))
		}
	case reflect.Pointer:
		if !v.IsNil() && !isLeaf(v.Type()) {
			v.Set(c.of(v))
		}
	case reflect.Slice:
		if v.Len() > 0 {
			v.Set(reflect.AppendSlice(reflect.Zero(v.Type()), v))
		}
		for i := range v.Len() {
			c.detach(v.Index(i))
		}
	case reflect.Struct:
		for _, i := range branchesOf(v.Type()) {
			c.detach(v.Field(i))
		}
	}
}

func (c copies) of(pointer reflect.Value) reflect.Value {
	if pointer.IsNil() || isLeaf(pointer.Type()) {
		return pointer
	}
	clone, ok := c[pointer.Interface()]
	if !ok {
		clone = reflect.New(pointer.Type().Elem())
		c[pointer.Interface()] = clone
		clone.Elem().Set(pointer.Elem())
		c.detach(clone.Elem())
	}
	return clone
}

// Substitute replaces, in place, each use of a variable that has an entry in values.
func Substitute(root any, values map[expr.VarID]*expr.Expr) {
	Each(root, func(e *expr.Expr) bool {
		if e.Kind != expr.Var {
			return true
		}
		if value := values[e.ID]; value != nil {
			*e = *value
		}
		return false
	})
}

// Substituted is Substitute on a copy of e.
func Substituted(e *expr.Expr, values map[expr.VarID]*expr.Expr) *expr.Expr {
	e = Clone(e)
	Substitute(e, values)
	return e
}

// GroupedByKey returns the tables of which a query within root shows columns that it does not group
// by, because it groups by the primary key.
func GroupedByKey(root any) (tables []types.OID) {
	tableOf := map[expr.VarID]types.OID{}
	Walk(root, func(place any) bool {
		switch node := place.(type) {
		case *expr.Table:
			for _, column := range node.Columns {
				tableOf[column.ID] = node.OID
			}
		case *expr.AggregateCall:
			if oid, isColumn := tableOf[node.Var.ID]; isColumn {
				tables = append(tables, oid)
			}
		}
		return true
	})
	return tables
}
