package pgcatalog

import (
	"cmp"
	"slices"

	"github.com/pgflat/pgflat/internal/acl"
	"github.com/pgflat/pgflat/internal/types"
	"github.com/pgflat/pgflat/storage/catalog"
)

const (
	heapOID   = 2
	pageBytes = 8192
)

var pgNamespace = project((*Reader).schemas,
	col("oid", types.OIDType, oidOf[*catalog.Schema]),
	col("nspname", types.Name, nameOf[*catalog.Schema]),
	ask("nspowner", types.OIDType, ownerOf[*catalog.Schema]),
	privileges("nspacl", aclOf[*catalog.Schema]),
)

// class is a relation of any kind. Of the pointers, those that do not apply are to empty objects.
type class struct {
	catalog.Object
	kind     byte
	table    *catalog.Table
	view     *catalog.View
	index    *catalog.Index
	sequence *catalog.Sequence
}

var relationKinds = map[catalog.Kind]byte{
	catalog.TableKind: 'r', catalog.ViewKind: 'v', catalog.MaterializedKind: 'm',
	catalog.SequenceKind: 'S', catalog.IndexKind: 'i', catalog.CompositeKind: 'c',
}

func classes(r *Reader) (all []*class) {
	var none class
	none.table, none.view, none.index, none.sequence = new(catalog.Table), new(catalog.View), new(catalog.Index), new(catalog.Sequence)
	for _, object := range r.all() {
		c := none
		if c.Object, c.kind = object, relationKinds[catalog.KindOf(object)]; c.kind == 0 {
			continue
		}
		switch o := object.(type) {
		case *catalog.Table:
			c.table = o
		case *catalog.View:
			c.view = o
		case *catalog.Index:
			c.index = o
		case *catalog.Sequence:
			c.sequence = o
		}
		if builtIn := system().relations[oidOf(object)]; builtIn != nil {
			c.kind = builtIn.kind
		}
		all = append(all, &c)
	}
	return all
}

var pgClass = project(classes,
	col("oid", types.OIDType, oidOf[*class]).found(byOID),
	col("relname", types.Name, nameOf[*class]).found(byRelationName),
	ask("relnamespace", types.OIDType, namespaceOf[*class]),
	col("reltype", types.OIDType, func(c *class) types.OID { return typeOID(catalog.TypeOf(c.Object)) }),
	same[*class]("reloftype", types.OIDType, 0),
	ask("relowner", types.OIDType, func(r *Reader, c *class) types.OID { return ownerOf(r, c.Object) }),
	col("relam", types.OIDType, func(c *class) types.OID {
		return cmp.Or(methodOIDs[c.index.Method], when[types.OID](c.hasRows(), heapOID))
	}),
	col("relfilenode", types.OIDType, func(c *class) types.OID { return cmp.Or(c.table.Storage, c.index.Storage, c.sequence.Storage) }),
	same[*class]("reltablespace", types.OIDType, 0),
	ask("relpages", types.Int4, func(r *Reader, c *class) int32 { return int32(r.Size(c.Object) / pageBytes) }).changing(),
	ask("reltuples", types.Float4, (*Reader).tuples).changing(),
	same[*class]("relallvisible", types.Int4, 0),
	same[*class]("relallfrozen", types.Int4, 0),
	same[*class]("reltoastrelid", types.OIDType, 0),
	col("relhasindex", types.Bool, func(c *class) bool { return len(c.table.Indexes) > 0 }),
	col("relisshared", types.Bool, func(c *class) bool { return catalog.IsSystem(oidOf(c)) && system().relations[oidOf(c)].shared }),
	ask("relpersistence", types.Char, (*Reader).persistence),
	col("relkind", types.Char, func(c *class) byte { return c.kind }),
	col("relnatts", types.Int2, (*class).width),
	col("relchecks", types.Int2, func(c *class) int16 { return int16(len(c.table.Checks)) }),
	col("relhasrules", types.Bool, func(c *class) bool { return c.kind == 'v' || c.kind == 'm' }),
	ask("relhastriggers", types.Bool, (*Reader).hasTriggers),
	same[*class]("relhassubclass", types.Bool, false),
	col("relrowsecurity", types.Bool, func(c *class) bool { return c.table.Security.Enabled }),
	col("relforcerowsecurity", types.Bool, func(c *class) bool { return c.table.Security.Forced }),
	col("relispopulated", types.Bool, func(c *class) bool { return !c.table.Unpopulated }),
	col("relreplident", types.Char, (*class).replicaIdentity),
	same[*class]("relispartition", types.Bool, false),
	same[*class]("relrewrite", types.OIDType, 0),
	same[*class]("relfrozenxid", types.XID, 0),
	same[*class]("relminmxid", types.XID, 0),
	privileges("relacl", func(c *class) acl.List { return when(c.kind != 'c', aclOf(c)) }),
	list("reloptions", types.Text, func(c *class) []string { return slices.Concat(c.table.Options, c.view.Options, c.index.Options) }),
	null[*class]("relpartbound", types.NodeTree),
).about(210, 0.6)

func (c *class) hasRows() bool { return c.kind == 'r' || c.kind == 'm' }

// width counts dropped columns too.
func (c *class) width() int16 {
	return max(c.table.LastNumber, asType(c.Object).LastNumber, int16(len(c.view.Columns)),
		int16(len(c.index.Keys)+len(c.index.Include)), when(c.kind == 'S', int16(len(sequenceColumns))))
}

func (c *class) replicaIdentity() byte {
	if !c.hasRows() || catalog.IsSystem(oidOf(c)) {
		return 'n'
	}
	return cmp.Or(c.table.ReplicaIdentity, 'd')
}

func (r *Reader) tableOf(index *catalog.Index) *catalog.Table {
	return asTable(r.Catalog.ByOID(index.Table))
}

func (r *Reader) persistence(c *class) byte {
	switch {
	case c.Identity().IsTemporary():
		return 't'
	case c.table.Unlogged || c.sequence.Unlogged || r.tableOf(c.index).Unlogged:
		return 'u'
	}
	return 'p'
}

// hasTriggers counts foreign keys too, as PostgreSQL enforces them with triggers and psql shows them only then.
func (r *Reader) hasTriggers(c *class) bool {
	return len(asView(c.Object).Triggers) > 0 ||
		c.kind == 'r' && len(c.table.Triggers)+len(c.table.ForeignKeys)+len(r.Catalog.ReferencesTo(c.table)) > 0
}

func (r *Reader) tuples(c *class) float32 {
	switch table := cmp.Or(c.index.Table, c.table.OID); {
	case c.kind == 'S':
		return 1
	case table == 0 || catalog.IsSystem(table):
		return -1
	default:
		return float32(r.session.Rows(table))
	}
}

// Size returns about how many bytes a relation takes, in whole pages as in PostgreSQL.
func (r *Reader) Size(object catalog.Object) int64 {
	const entryBytes = 16
	var bytes int
	switch o := object.(type) {
	case *catalog.Table:
		if !catalog.IsSystem(o.OID) {
			bytes = r.session.Bytes(o.OID)
		}
	case *catalog.Index:
		bytes = pageBytes + when(o.Method == catalog.BTree, entryBytes*r.session.Rows(o.Table))
	case *catalog.Sequence:
		bytes = pageBytes
	}
	return int64(bytes+pageBytes-1) / pageBytes * pageBytes
}

var pgSequence = project(ofKinds[*catalog.Sequence](catalog.SequenceKind),
	col("seqrelid", types.OIDType, oidOf[*catalog.Sequence]).found(byOID),
	col("seqtypid", types.OIDType, func(s *catalog.Sequence) types.OID { return s.Type.OID }),
	col("seqstart", types.Int8, func(s *catalog.Sequence) int64 { return s.Start }),
	col("seqincrement", types.Int8, func(s *catalog.Sequence) int64 { return s.Increment }),
	col("seqmax", types.Int8, func(s *catalog.Sequence) int64 { return s.Max }),
	col("seqmin", types.Int8, func(s *catalog.Sequence) int64 { return s.Min }),
	col("seqcache", types.Int8, func(s *catalog.Sequence) int64 { return s.Cache }),
	col("seqcycle", types.Bool, func(s *catalog.Sequence) bool { return s.Cycle }),
).about(0, 0.15)

// pgRewrite has the rule by which PostgreSQL defines a view. It has the OID of the view.
var pgRewrite = project(func(r *Reader) []*class {
	return slices.DeleteFunc(classes(r), func(c *class) bool { return c.kind != 'v' && c.kind != 'm' })
},
	col("oid", types.OIDType, oidOf[*class]).found(byOID),
	same[*class]("rulename", types.Name, "_RETURN"),
	col("ev_class", types.OIDType, oidOf[*class]).found(byOID),
	same[*class]("ev_type", types.Char, '1'),
	same[*class]("ev_enabled", types.Char, 'O'),
	same[*class]("is_instead", types.Bool, true),
	same[*class]("ev_qual", types.NodeTree, "<>"),
	same[*class]("ev_action", types.NodeTree, "<>"),
).about(140, 0.05)
