package pgcatalog

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/pgflat/pgflat/internal/acl"
	"github.com/pgflat/pgflat/internal/expr"
	"github.com/pgflat/pgflat/internal/types"
	"github.com/pgflat/pgflat/storage/catalog"
)

// attribute is a column of a relation. One that has been dropped has no Type.
type attribute struct {
	relation types.OID
	*catalog.Column
}

var sequenceColumns = func() []catalog.Column {
	columns := []catalog.Column{
		newColumn("last_value", types.Int8.Type, true), newColumn("log_cnt", types.Int8.Type, true), newColumn("is_called", types.Bool.Type, true),
	}
	numbered(columns)
	return columns
}()

func attributes(r *Reader) []attribute {
	relations, most := classes(r), 0
	for _, c := range relations {
		most += int(c.width()) + when(c.kind != 'i', len(catalog.SystemColumns))
	}
	all := make([]attribute, 0, most)
	for _, c := range relations {
		columns := catalog.ColumnsOf(c.Object)
		switch c.kind {
		case 'S':
			columns = sequenceColumns
		case 'i':
			columns = r.indexColumns(c.index)
		}
		for i := 0; i < len(catalog.SystemColumns) && (c.kind == 'r' || c.kind == 'm' || c.kind == 'S'); i++ {
			all = append(all, attribute{oidOf(c), &catalog.SystemColumns[i]})
		}
		for n := range c.width() {
			if len(columns) > 0 && columns[0].Number == n+1 {
				all, columns = append(all, attribute{oidOf(c), &columns[0]}), columns[1:]
				continue
			}
			dropped := newColumn(fmt.Sprintf("........pg.dropped.%d........", n+1), nil, false)
			dropped.Number = n + 1
			all = append(all, attribute{oidOf(c), &dropped})
		}
	}
	return all
}

func (r *Reader) indexColumns(index *catalog.Index) (columns []catalog.Column) {
	table := r.tableOf(index)
	add := func(name string, e *expr.Expr, collation string) {
		field := types.Field{Name: name, Type: e.Type, Typmod: e.Typmod}
		columns = append(columns, catalog.Column{Field: field, Number: int16(len(columns) + 1), Collation: collation})
	}
	for i, e := range table.KeyExprs(index) {
		key := index.Keys[i]
		if key.Collation == "" && key.Expr == nil {
			key.Collation = table.Columns[table.Position(key.Column)].Collation
		}
		add(key.Name, e, key.Collation)
	}
	for _, number := range index.Include {
		included := table.Columns[table.Position(number)]
		add(included.Name, included.Var, included.Collation)
	}
	return columns
}

var pgAttribute = project(attributes,
	col("attrelid", types.OIDType, func(a attribute) types.OID { return a.relation }).found(byOID),
	col("attname", types.Name, func(a attribute) string { return a.Name }),
	col("atttypid", types.OIDType, func(a attribute) types.OID { return typeOID(a.Type) }),
	col("attlen", types.Int2, func(a attribute) int16 { return a.layout().Len }),
	col("attnum", types.Int2, func(a attribute) int16 { return a.Number }),
	col("atttypmod", types.Int4, func(a attribute) int32 { return a.Typmod }),
	col("attndims", types.Int2, func(a attribute) int16 { return when[int16](a.layout().IsArray(), 1) }),
	col("attbyval", types.Bool, func(a attribute) bool { return isByValue(a.layout()) }),
	col("attalign", types.Char, func(a attribute) byte { return factsOf(a.layout()).align }),
	col("attstorage", types.Char, func(a attribute) byte { return cmp.Or(storageModes[a.StorageMode], factsOf(a.layout()).storage) }),
	col("attcompression", types.Char, func(a attribute) byte { return compressions[a.Compression] }),
	col("attnotnull", types.Bool, func(a attribute) bool { return a.NotNull }),
	col("atthasdef", types.Bool, attribute.hasDefault),
	col("atthasmissing", types.Bool, attribute.hasMissing),
	col("attidentity", types.Char, func(a attribute) byte { return byte(a.Identity) }),
	col("attgenerated", types.Char, func(a attribute) byte { return cmp.Or(when[byte](a.Virtual, 'v'), when[byte](a.Generated, 's')) }),
	col("attisdropped", types.Bool, func(a attribute) bool { return a.Type == nil }),
	same[attribute]("attislocal", types.Bool, true),
	same[attribute]("attinhcount", types.Int2, 0),
	ask("attcollation", types.OIDType, func(r *Reader, a attribute) types.OID { return r.collation(a.Collation, a.layout()) }),
	lookUp("attstattarget", types.Int2, func(_ *Reader, a attribute) (int16, bool) { return a.statistics() }),
	privileges("attacl", func(a attribute) acl.List { return a.ACL }),
	list("attoptions", types.Text, func(a attribute) []string { return slices.Concat(a.Options) }),
	null[attribute]("attfdwoptions", types.Text.Array),
	lookUp("attmissingval", types.AnyArray, func(_ *Reader, a attribute) (types.Array, bool) { return a.missing() }),
).about(2500, 3)

var (
	storageModes = map[string]byte{"plain": 'p', "external": 'e', "extended": 'x', "main": 'm'}
	compressions = map[string]byte{"pglz": 'p', "lz4": 'l'}
)

func (a attribute) layout() *types.Type { return cmp.Or(a.Type, types.Int4.Type) }
func (a attribute) hasDefault() bool    { return a.Default != nil && a.Identity == catalog.NoIdentity }
func (a attribute) hasMissing() bool    { return a.Missing != nil && !a.Missing.IsNull(0) }

func (a attribute) missing() (types.Array, bool) {
	if !a.hasMissing() {
		return types.Array{}, false
	}
	return types.NewArray(a.Missing), true
}

func (a attribute) statistics() (int16, bool) {
	if a.Statistics == nil {
		return 0, false
	}
	return int16(*a.Statistics), true
}

func defaults(r *Reader) (all []attribute) {
	for _, object := range r.all() {
		columns := catalog.ColumnsOf(object)
		for i := range columns {
			if a := (attribute{oidOf(object), &columns[i]}); a.hasDefault() {
				all = append(all, a)
			}
		}
	}
	return all
}

var pgAttrdef = project(defaults,
	col("oid", types.OIDType, func(a attribute) types.OID { return a.DefaultOID }),
	col("adrelid", types.OIDType, func(a attribute) types.OID { return a.relation }).found(byOID),
	col("adnum", types.Int2, func(a attribute) int16 { return a.Number }),
	tree("adbin", func(a attribute) (owner, part types.OID) { return a.relation, a.DefaultOID }).notNull(),
).about(0, 0.3)
