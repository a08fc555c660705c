package pgcatalog

import (
	"cmp"
	"slices"

	"github.com/pgflat/pgflat/internal/types"
	"github.com/pgflat/pgflat/storage/catalog"
	"github.com/pgflat/pgflat/storage/index"
)

// Reader reads the system relations for one session, under one catalog and one way of spelling
// names and values.
type Reader struct {
	Names
	session Session

	// sought is nil unless the reader is for one Seek. Then objects has only what that has found.
	sought  []key
	effort  int               // of the latest Seek, in look-ups
	efforts map[types.OID]int // of all, by table

	objects []catalog.Object
	spaces  []*catalog.Schema
	sets    map[types.OID]*rowSet
	visible map[types.OID]bool   // of relations
	names   map[types.OID]string // likewise
}

// NewReader returns a reader for a session.
func NewReader(names Names, session Session) *Reader {
	return &Reader{
		Names: names, session: session,
		efforts: map[types.OID]int{}, sets: map[types.OID]*rowSet{}, visible: map[types.OID]bool{}, names: map[types.OID]string{},
	}
}

// Scan returns some columns of a system table, which the caller must not write to, and its size.
func (r *Reader) Scan(table *catalog.Table, positions []int) (columns []*types.Column, rows int) {
	set := r.open(table.OID)
	if set.count == 0 {
		return nil, 0
	}
	return mapped(positions, set.column), set.count
}

// scansPerIndex is how often a column is scanned before it is sorted, which takes about as long.
const scansPerIndex = 8

// columnIndex is the entries of a column, once they have been asked for often enough.
type columnIndex struct {
	asked   int
	entries index.Runs
}

// Entries returns the entries of an index on one column of a system table, or nil if that would not pay yet.
// A live table has none, as its rows would be made anew for each look-up.
func (r *Reader) Entries(table *catalog.Table, def *catalog.Index) index.Runs {
	if rows := system().relations[table.OID].rows; rows == nil || rows.isLive() {
		return nil
	}
	set, position := r.open(table.OID), table.Position(def.Keys[0].Column)
	if set.indexes == nil {
		set.indexes = make([]columnIndex, len(table.Columns))
	}
	x := &set.indexes[position]
	if x.asked++; x.asked == scansPerIndex && set.count > 0 {
		var all index.Builder
		values := set.column(position)
		view := values.Type.NewColumn(0)
		for lo := 0; lo < set.count; lo += types.BatchSize {
			view.View(values, lo, min(lo+types.BatchSize, set.count))
			batch := types.Batch{Columns: []*types.Column{view}, Rows: types.FirstRows(view.Len())}
			all.Add(def.Keys, batch, func(row int32) int64 { return int64(lo) + int64(row) })
		}
		x.entries = all.AddTo(nil, set.count)
	}
	return x.entries
}

// Rows estimates the size of a system table.
func (r *Reader) Rows(table types.OID) int {
	if rows := system().relations[table].rows; rows != nil && rows.size(r.Catalog) > 0 {
		return rows.size(r.Catalog)
	}
	return r.open(table).count
}

func (r *Reader) open(table types.OID) *rowSet {
	rows := system().relations[table].rows
	switch {
	case rows == nil:
		return &rowSet{}
	case rows.isLive():
		return rows.open(r)
	case r.sets[table] == nil:
		r.sets[table] = rows.open(r)
	}
	return r.sets[table]
}

// Visible remembers the answers for relations, as clients ask about every one in each query.
func (r *Reader) Visible(class string, oid types.OID) (visible, exists bool) {
	if class != "pg_class" {
		return r.Names.Visible(class, oid)
	}
	if visible, exists = r.visible[oid]; !exists {
		if visible, exists = r.Names.Visible(class, oid); exists {
			r.visible[oid] = visible
		}
	}
	return visible, exists
}

// RelationName remembers its answers too, as a relation is named for each of its columns or constraints.
func (r *Reader) RelationName(oid types.OID) string {
	name := r.names[oid]
	if name == "" {
		if name = r.Names.RelationName(oid); name != "" {
			r.names[oid] = name
		}
	}
	return name
}

// all returns the objects of the database, indexes included, and then those of the system.
func (r *Reader) all() []catalog.Object {
	if r.objects == nil && r.sought == nil {
		r.objects = withIndexes(append(r.Catalog.Objects(), system().catalog.Objects()...))
	}
	return r.objects
}

func withIndexes(objects []catalog.Object) []catalog.Object {
	all := make([]catalog.Object, 0, 2*len(objects))
	for _, object := range objects {
		all = append(all, object)
		if table, ok := object.(*catalog.Table); ok {
			for _, index := range table.Indexes {
				all = append(all, index)
			}
		}
	}
	return all
}

// own returns those of all that are not the system's.
func (r *Reader) own() []catalog.Object {
	all := r.all()
	for len(all) > 0 && catalog.IsSystem(oidOf(all[len(all)-1])) {
		all = all[:len(all)-1]
	}
	return all
}

// ofKinds is every for kinds of which the system has no objects. It does not look at any others.
func ofKinds[T catalog.Object](kinds ...catalog.Kind) func(*Reader) []T {
	return func(r *Reader) (objects []T) {
		if r.sought != nil {
			return slices.DeleteFunc(every[T](r), func(o T) bool { return !slices.Contains(kinds, catalog.KindOf(o)) })
		}
		for _, kind := range kinds {
			objects = append(objects, mapped(r.Catalog.OfKind(kind), func(o catalog.Object) T { return o.(T) })...)
		}
		slices.SortFunc(objects, func(a, b T) int { return cmp.Compare(oidOf(a), oidOf(b)) })
		return objects
	}
}

func (r *Reader) schemas() []*catalog.Schema {
	if r.spaces == nil {
		r.spaces = ofKinds[*catalog.Schema](catalog.SchemaKind)(r)
	}
	return r.spaces
}

// every returns those of all that are of type T.
func every[T catalog.Object](r *Reader) (objects []T) {
	for _, object := range r.all() {
		if o, ok := object.(T); ok {
			objects = append(objects, o)
		}
	}
	return objects
}

// asTable, asView and asType return the object if it is one, and otherwise an empty one.
var asTable, asView, asType = as(new(catalog.Table)), as(new(catalog.View)), as(new(catalog.Type))

func as[T catalog.Object](empty T) func(catalog.Object) T {
	return func(object catalog.Object) T {
		if o, ok := object.(T); ok {
			return o
		}
		return empty
	}
}

func oidOf[T catalog.Object](object T) types.OID { return object.Identity().OID }
func nameOf[T catalog.Object](object T) string   { return object.Identity().Name.Name }

func namespaceOf[T catalog.Object](r *Reader, object T) types.OID {
	return r.Catalog.Schema(object.Identity().Name.Schema).OID
}

// home returns the schema of the built-ins of an extension or, for "", of the system. It returns
// nil if the extension is not installed.
func (n Names) home(extension string) *catalog.Schema {
	if extension == "" {
		return n.Catalog.Schema(catalog.SystemSchema)
	}
	if installed := n.Catalog.Extension(extension); installed != nil {
		return n.Catalog.Schema(installed.Name.Schema)
	}
	return nil
}
