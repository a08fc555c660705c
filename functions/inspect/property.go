package inspect

import (
	"slices"
	"strings"

	"github.com/pgflat/pgflat/functions"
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

func isPlainTable(r functions.Row) bool {
	return catalog.KindOf(relation(r, oidArg(r, 0))) == catalog.TableKind
}

// updatableEvents returns PostgreSQL's bits for UPDATE, INSERT and DELETE. No view can be written to.
func updatableEvents(r functions.Row) (int32, error) {
	if isPlainTable(r) {
		return 4 | 8 | 16, nil
	}
	return 0, nil
}

func isColumnUpdatable(r functions.Row) (bool, error) {
	return isPlainTable(r) && functions.Arg[int16](r, 1) > 0, nil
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
