package pgcatalog

import (
	"slices"
	"sync"

	"github.com/pgflat/pgflat/internal/types"
	"github.com/pgflat/pgflat/sql/deparse"
	"github.com/pgflat/pgflat/storage/catalog"
)

var pgIndex = project(every[*catalog.Index],
	col("indexrelid", types.OIDType, oidOf[*catalog.Index]).found(byOID),
	col("indrelid", types.OIDType, func(i *catalog.Index) types.OID { return i.Table }).found(byOID),
	col("indnatts", types.Int2, func(i *catalog.Index) int16 { return int16(len(i.Keys) + len(i.Include)) }),
	col("indnkeyatts", types.Int2, func(i *catalog.Index) int16 { return int16(len(i.Keys)) }),
	col("indisunique", types.Bool, func(i *catalog.Index) bool { return i.Unique }),
	col("indnullsnotdistinct", types.Bool, func(i *catalog.Index) bool { return i.NullsNotDistinct }),
	col("indisprimary", types.Bool, func(i *catalog.Index) bool { return i.Primary }),
	same[*catalog.Index]("indisexclusion", types.Bool, false),
	col("indimmediate", types.Bool, func(i *catalog.Index) bool { return !i.Deferrable }),
	col("indisclustered", types.Bool, func(i *catalog.Index) bool { return i.Clustered }),
	same[*catalog.Index]("indisvalid", types.Bool, true),
	same[*catalog.Index]("indcheckxmin", types.Bool, false),
	same[*catalog.Index]("indisready", types.Bool, true),
	same[*catalog.Index]("indislive", types.Bool, true),
	same[*catalog.Index]("indisreplident", types.Bool, false),
	vector("indkey", types.Int2Vector, func(_ *Reader, i *catalog.Index) []int16 { return append(mapped(i.Keys, keyColumn), i.Include...) }),
	vector("indcollation", types.OIDVector, (*Reader).keyCollations),
	vector("indclass", types.OIDVector, keyClasses),
	vector("indoption", types.Int2Vector, func(_ *Reader, i *catalog.Index) []int16 { return mapped(i.Keys, keyOptions) }),
	tree("indexprs", keyExpressions),
	tree("indpred", func(i *catalog.Index) (owner, part types.OID) {
		return when(i.Where != nil, i.OID), deparse.IndexPredicate
	}),
).about(0, 0.4)

func keyColumn(key catalog.IndexKey) int16 { return key.Column }

func keyOptions(key catalog.IndexKey) int16 {
	return when[int16](key.Descending, 1) | when[int16](key.NullsFirst, 2)
}

func keyExpressions(index *catalog.Index) (owner, part types.OID) {
	return when(slices.Contains(mapped(index.Keys, keyColumn), 0), index.OID), deparse.IndexKeys
}

func (r *Reader) keyCollations(index *catalog.Index) []types.OID {
	return mapped(r.indexColumns(index)[:len(index.Keys)], func(c catalog.Column) types.OID { return r.collation(c.Collation, c.Type) })
}

func keyClasses(_ *Reader, index *catalog.Index) []types.OID {
	return mapped(index.Keys, func(key catalog.IndexKey) types.OID {
		all := operatorClasses()
		return all[slices.IndexFunc(all, func(c operatorClass) bool { return c.method.Name == index.Method && c.Name == key.Class })].oid
	})
}

var methodOIDs = map[string]types.OID{
	heap.Name: heapOID, catalog.BTree: 403, "hash": 405, "gist": 783, "gin": 2742, "brin": 3580, "spgist": 4000,
	"ivfflat": 16380, "hnsw": 16381,
}

var (
	heap     = catalog.Method{Name: "heap"}
	handlers = map[string]string{
		heap.Name: "heap_tableam_handler", catalog.BTree: "bthandler", "hash": "hashhandler", "gist": "gisthandler", "gin": "ginhandler",
		"brin": "brinhandler", "spgist": "spghandler", "ivfflat": "ivfflathandler", "hnsw": "hnswhandler",
	}
)

func methods(r *Reader) []catalog.Method {
	return slices.DeleteFunc(append([]catalog.Method{heap}, catalog.Methods...), func(m catalog.Method) bool { return r.home(m.Extension) == nil })
}

var pgAM = project(methods,
	col("oid", types.OIDType, func(m catalog.Method) types.OID { return methodOIDs[m.Name] }),
	col("amname", types.Name, func(m catalog.Method) string { return m.Name }),
	col("amhandler", types.RegProc, func(m catalog.Method) types.OID { return supportOID(handlers[m.Name]) }),
	col("amtype", types.Char, func(m catalog.Method) byte { return "it"[when(m.Name == heap.Name, 1)] }),
)

// operatorClass is a class, and also the family of the same name and OID to which it alone belongs.
type operatorClass struct {
	catalog.OperatorClass
	oid       types.OID
	method    *catalog.Method
	input     *types.Type
	extension string
}

const firstClassOID = 10200

var operatorClasses = sync.OnceValue(func() (all []operatorClass) {
	for i := range catalog.Methods {
		method := &catalog.Methods[i]
		for _, c := range method.Classes {
			class := operatorClass{c, firstClassOID + types.OID(len(all)), method, types.ByName(c.Type), method.Extension}
			if class.extension == "" {
				class.extension = class.input.Extension
			}
			all = append(all, class)
		}
	}
	return all
})

func (n Names) installedClasses() []operatorClass {
	return slices.DeleteFunc(slices.Clone(operatorClasses()), func(c operatorClass) bool { return n.home(c.extension) == nil })
}

var pgOpclass = project(func(r *Reader) []operatorClass { return r.installedClasses() },
	col("oid", types.OIDType, func(c operatorClass) types.OID { return c.oid }),
	col("opcmethod", types.OIDType, func(c operatorClass) types.OID { return methodOIDs[c.method.Name] }),
	col("opcname", types.Name, func(c operatorClass) string { return c.Name }),
	ask("opcnamespace", types.OIDType, func(r *Reader, c operatorClass) types.OID { return r.home(c.extension).OID }),
	owner[operatorClass]("opcowner"),
	col("opcfamily", types.OIDType, func(c operatorClass) types.OID { return c.oid }),
	col("opcintype", types.OIDType, func(c operatorClass) types.OID { return c.input.OID }),
	col("opcdefault", types.Bool, func(c operatorClass) bool { return c.Default }),
	same[operatorClass]("opckeytype", types.OIDType, 0),
)
