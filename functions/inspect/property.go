package inspect

import (
	"slices"
	"strings"

	"github.com/pgflat/pgflat/functions"
	"github.com/pgflat/pgflat/internal/expr"
	"github.com/pgflat/pgflat/internal/types"
	"github.com/pgflat/pgflat/storage/catalog"
)

var propertyFunctions = []functions.Builtin{
	stable("pg_index_column_has_property", types.Bool, keyProperty, types.RegClass, types.Int4, types.Text),
	stable("pg_index_has_property", types.Bool, indexProperty, types.RegClass, types.Text),
	stable("pg_relation_is_updatable", types.Int4, updatableEvents, types.RegClass, types.Bool),
	stable("pg_column_is_updatable", types.Bool, isColumnUpdatable, types.RegClass, types.Int2, types.Bool),
	stable("pg_relation_filenode", types.OIDType, fileNode, types.RegClass),
}

// Each property is followed by the access methods that have it in PostgreSQL.
var (
	indexProperties = map[string]string{
		"clusterable": "btree gist", "index_scan": "btree hash gist spgist hnsw ivfflat",
		"bitmap_scan": "btree hash gist gin spgist brin", "backward_scan": "btree hash",
	}
	keyProperties = map[string]string{
		"orderable": "btree", "distance_orderable": "hnsw ivfflat", "returnable": "btree",
		"search_array": "btree", "search_nulls": "btree gist spgist brin",
	}
)

func hasProperty(properties map[string]string, name string, index *catalog.Index) (bool, error) {
	methods, known := properties[strings.ToLower(name)]
	_, err := orNull(known)
	return slices.Contains(strings.Fields(methods), index.Method), err
}

func indexProperty(r functions.Row) (bool, error) {
	if index, ok := relation(r, oidArg(r, 0)).(*catalog.Index); ok {
		return hasProperty(indexProperties, functions.Arg[string](r, 1), index)
	}
	return false, functions.ErrNull
}

func keyProperty(r functions.Row) (bool, error) {
	index, ok := relation(r, oidArg(r, 0)).(*catalog.Index)
	position, name := int(functions.Arg[int32](r, 1))-1, strings.ToLower(functions.Arg[string](r, 2))
	if !ok || position < 0 || position >= len(index.Keys) {
		return false, functions.ErrNull
	}
	key := index.Keys[position]
	orders := map[string]bool{"asc": !key.Descending, "desc": key.Descending, "nulls_first": key.NullsFirst, "nulls_last": !key.NullsFirst}
	if holds, isOrder := orders[name]; isOrder {
		return holds && index.Method == catalog.BTree, nil
	}
	return hasProperty(keyProperties, name, index)
}

// writeEvents has PostgreSQL's bit for each kind of write.
var writeEvents = map[expr.WriteKind]int32{expr.Update: 4, expr.Insert: 8, expr.Delete: 16}

func updatableEvents(r functions.Row) (events int32, _ error) {
	for kind, bit := range writeEvents {
		if takes(r, relation(r, oidArg(r, 0)), kind, func(int) bool { return true }) {
			events |= bit
		}
	}
	return events, nil
}

func isColumnUpdatable(r functions.Row) (bool, error) {
	object, number := relation(r, oidArg(r, 0)), int(functions.Arg[int16](r, 1))
	isIt := func(position int) bool { return position == number-1 }
	return number > 0 && takes(r, object, expr.Update, isIt) && takes(r, object, expr.Delete, isIt), nil
}

// takes reports whether a relation can be written to in some column at a wanted position. The last
// argument says whether triggers count.
func takes(r functions.Row, object catalog.Object, kind expr.WriteKind, wanted func(position int) bool) bool {
	view, isView := object.(*catalog.View)
	switch {
	case !isView:
		return catalog.KindOf(object) == catalog.TableKind
	case view.Replaces(kind) && functions.Arg[bool](r, len(r.Columns)-1):
		return true
	case view.WhyNotUpdatable() != "":
		return false
	}
	base, shown := relation(r, view.Base()), map[int]bool{}
	for i, position := range view.Shown(catalog.ColumnsOf(base)) {
		if position >= 0 && wanted(i) {
			shown[position] = true
		}
	}
	return (len(shown) > 0 || kind == expr.Delete) && takes(r, base, kind, func(position int) bool { return shown[position] })
}

func fileNode(r functions.Row) (types.OID, error) {
	switch o := relation(r, oidArg(r, 0)).(type) {
	case *catalog.Table:
		return orNull(o.Storage)
	case *catalog.Index:
		return o.Storage, nil
	case *catalog.Sequence:
		return o.Storage, nil
	}
	return 0, functions.ErrNull
}
