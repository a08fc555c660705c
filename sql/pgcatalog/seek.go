package pgcatalog

import (
	"cmp"
	"slices"
	"strings"

	"github.com/pgflat/pgflat/internal/types"
	"github.com/pgflat/pgflat/storage/catalog"
)

// A query about one table should not pay for thousands. The catalog finds the few objects whose rows may
// have an OID or a name, and a reader that knows no others projects those.

// key is an OID or a name.
type key struct {
	oid  types.OID
	name string
}

func keyAt(values *types.Column, row int) key {
	if values.Type.Category == types.StringCategory {
		return key{name: types.Values[string](values)[row]}
	}
	return key{oid: types.Values[types.OID](values)[row]}
}

// A finder returns at least the objects whose rows have a key in some column, or false if it cannot tell.
type finder func(r *Reader, k key) ([]catalog.Object, bool)

// found marks a column by which rows can be sought.
func (c column[R]) found(by finder) column[R] { c.holders = by; return c }

// byOID finds the object that has an OID, or a part with it.
func byOID(r *Reader, k key) ([]catalog.Object, bool) {
	if object := r.Catalog.ByOID(k.oid); object != nil {
		return []catalog.Object{object}, true
	}
	return []catalog.Object{r.Catalog.OwnerOfPart(k.oid)}, true
}

// byKnownOID is byOID for a column that may also have 0, or OIDs that the catalog does not list.
func byKnownOID(r *Reader, k key) ([]catalog.Object, bool) {
	objects, _ := byOID(r, k)
	return objects, objects[0] != nil
}

// byUse finds a relation, type or function, and all that need it.
func byUse(r *Reader, k key) ([]catalog.Object, bool) {
	switch object := r.whole(r.Catalog.ByOID(k.oid)); catalog.KindOf(object) {
	case "", catalog.SchemaKind, catalog.ExtensionKind:
		return nil, false
	default:
		return append(r.Catalog.Dependents(oidOf(object)), object), true
	}
}

// byName makes a finder of a look-up within one schema.
func byName(within func(*catalog.Catalog, catalog.Name) []catalog.Object) finder {
	return func(r *Reader, k key) (objects []catalog.Object, ok bool) {
		for _, schema := range r.schemas() {
			objects = append(objects, within(r.Catalog, catalog.Name{Schema: nameOf(schema), Name: k.name})...)
			r.effort++
		}
		return objects, true
	}
}

var (
	byRelationName   = byName(func(c *catalog.Catalog, name catalog.Name) []catalog.Object { return []catalog.Object{c.ByName(name)} })
	byConstraintName = byName((*catalog.Catalog).Constrained)
	byFunctionName   = byName(func(c *catalog.Catalog, name catalog.Name) []catalog.Object {
		return mapped(c.Functions(name), func(f *catalog.Function) catalog.Object { return f })
	})
)

// byTypeName cannot tell for arrays, whose names may have been shortened.
func byTypeName(r *Reader, k key) ([]catalog.Object, bool) {
	if strings.HasPrefix(k.name, "_") {
		return nil, false
	}
	return byRelationName(r, k)
}

// whole returns the table of an index, and any other object as it is.
func (r *Reader) whole(object catalog.Object) catalog.Object {
	if index, ok := object.(*catalog.Index); ok {
		return r.tableOf(index)
	}
	return object
}

// wants reports whether a built-in may be among the rows that the reader is for.
func (r *Reader) wants(oid types.OID, name string) bool {
	return r.sought == nil || slices.ContainsFunc(r.sought, func(k key) bool { return k.oid == oid || k.name == name })
}

// Seek is Scan for the rows in which any of the keyed columns has one of the values given for it, in the
// same order. It reports false if it cannot find them, or once projecting the whole table would have paid.
func (r *Reader) Seek(table *catalog.Table, positions, keyed []int, values []*types.Column) (columns []*types.Column, rows int, ok bool) {
	const mostKeys, oidsPerEffort, leastEffort = 256, 8, 256
	relation := system().relations[table.OID].rows
	if relation == nil || r.efforts[table.OID] > leastEffort+r.Catalog.Size()/oidsPerEffort {
		return nil, 0, false
	}
	r.effort = 0
	defer func() { r.efforts[table.OID] += r.effort }()
	few := &Reader{Names: r.Names, session: r.session, sought: []key{}}
	var holders []catalog.Object
	keys := make([][]key, len(keyed))
	for i, position := range keyed {
		find := relation.finder(position)
		if find == nil || values[i].Len() > mostKeys {
			return nil, 0, false
		}
		for row := range values[i].Len() {
			if values[i].IsNull(row) {
				continue
			}
			k := keyAt(values[i], row)
			objects, ok := find(r, k)
			if r.effort += 1 + len(objects); !ok {
				return nil, 0, false
			}
			holders, keys[i], few.sought = append(holders, objects...), append(keys[i], k), append(few.sought, k)
		}
	}
	few.objects = withIndexes(r.inOrder(holders))
	set := relation.openWhere(few, keyed, keys)
	return mapped(positions, set.column), set.count, true
}

// inOrder returns the whole of each object once, in the order of all.
func (r *Reader) inOrder(objects []catalog.Object) []catalog.Object {
	objects = mapped(slices.DeleteFunc(objects, func(o catalog.Object) bool { return o == nil }), r.whole)
	slices.SortFunc(objects, func(a, b catalog.Object) int {
		return cmp.Or(when(catalog.IsSystem(oidOf(a)), 1)-when(catalog.IsSystem(oidOf(b)), 1), cmp.Compare(oidOf(a), oidOf(b)))
	})
	return slices.Compact(objects)
}

func (t *table[R]) finder(position int) finder { return t.columns[position].holders }

func (t *table[R]) openWhere(r *Reader, keyed []int, keys [][]key) *rowSet {
	rows := t.rows(r)
	values, kept := mapped(keyed, func(position int) *types.Column { return t.columns[position].read(r, rows) }), 0
	for row := range rows {
		for i := range keyed {
			if slices.Contains(keys[i], keyAt(values[i], row)) {
				rows[kept] = rows[row]
				kept++
				break
			}
		}
	}
	return t.setOf(r, rows[:kept])
}
