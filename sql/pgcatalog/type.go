package pgcatalog

import (
	"cmp"
	"slices"
	"strings"
	"sync"

	"github.com/pgflat/pgflat/internal/acl"
	"github.com/pgflat/pgflat/internal/types"
	"github.com/pgflat/pgflat/sql/deparse"
	"github.com/pgflat/pgflat/storage/catalog"
)

// typeRow is a type. Its definition is empty unless it is an enum, a domain or a free-standing composite.
type typeRow struct {
	*types.Type
	namespace, relation, owner types.OID
	definition                 *catalog.Type
}

func typeRows(r *Reader) (all []typeRow) {
	none := new(catalog.Type)
	for t := range types.All() {
		if !r.wants(t.OID, t.Name) {
			continue
		}
		if home := r.home(t.Extension); home != nil {
			all = append(all, typeRow{t, home.OID, 0, acl.Bootstrap, none})
		}
	}
	for _, object := range r.all() {
		if t := catalog.TypeOf(object); t != nil {
			namespace, relation, owner := namespaceOf(r, object), when(catalog.KindOf(object).IsRelation(), oidOf(object)), ownerOf(r, object)
			all = append(all, typeRow{t, namespace, relation, owner, asType(object)}, typeRow{t.Array, namespace, 0, owner, none})
		}
	}
	return all
}

var pgType = project(typeRows,
	col("oid", types.OIDType, func(t typeRow) types.OID { return t.OID }).found(byOID),
	col("typname", types.Name, func(t typeRow) string { return types.TruncateName(t.Name) }).found(byTypeName),
	col("typnamespace", types.OIDType, func(t typeRow) types.OID { return t.namespace }),
	col("typowner", types.OIDType, func(t typeRow) types.OID { return t.owner }),
	col("typlen", types.Int2, func(t typeRow) int16 { return t.Len }),
	col("typbyval", types.Bool, func(t typeRow) bool { return isByValue(t.Type) }),
	col("typtype", types.Char, typeRow.kind),
	col("typcategory", types.Char, typeRow.category),
	col("typispreferred", types.Bool, func(t typeRow) bool { return t.Preferred }),
	same[typeRow]("typisdefined", types.Bool, true),
	same[typeRow]("typdelim", types.Char, ','),
	col("typrelid", types.OIDType, func(t typeRow) types.OID { return t.relation }),
	col("typsubscript", types.RegProc, func(t typeRow) types.OID { return factsOf(t.Type).subscript }),
	col("typelem", types.OIDType, func(t typeRow) types.OID { return cmp.Or(typeOID(t.Elem), when(t.Is(types.Name), types.Char.OID)) }),
	col("typarray", types.OIDType, func(t typeRow) types.OID { return typeOID(t.Array) }),
	col("typinput", types.RegProc, func(t typeRow) types.OID { return factsOf(t.Type).input }),
	col("typoutput", types.RegProc, func(t typeRow) types.OID { return factsOf(t.Type).output }),
	col("typreceive", types.RegProc, func(t typeRow) types.OID { return factsOf(t.Type).receive }),
	col("typsend", types.RegProc, func(t typeRow) types.OID { return factsOf(t.Type).send }),
	col("typmodin", types.RegProc, func(t typeRow) types.OID { return factsOf(t.Type).typmodIn }),
	col("typmodout", types.RegProc, func(t typeRow) types.OID { return factsOf(t.Type).typmodOut }),
	col("typanalyze", types.RegProc, func(t typeRow) types.OID { return factsOf(t.Type).analyze }),
	col("typalign", types.Char, func(t typeRow) byte { return factsOf(t.Type).align }),
	col("typstorage", types.Char, func(t typeRow) byte { return factsOf(t.Type).storage }),
	col("typnotnull", types.Bool, func(t typeRow) bool { return t.definition.NotNull }),
	col("typbasetype", types.OIDType, func(t typeRow) types.OID { return typeOID(t.Base) }),
	col("typtypmod", types.Int4, func(t typeRow) int32 { return cmp.Or(when(t.Base == nil, types.NoTypmod), t.BaseTypmod) }),
	col("typndims", types.Int4, func(t typeRow) int32 { return when[int32](t.Base != nil && t.Base.IsArray(), 1) }),
	ask("typcollation", types.OIDType, func(r *Reader, t typeRow) types.OID { return r.collation("", t.Type) }),
	tree("typdefaultbin", typeRow.defaultTree),
	lookUp("typdefault", types.Text, (*Reader).defaultText),
	privileges("typacl", func(t typeRow) acl.List { return t.definition.ACL }),
).about(550, 0.3)

func (t typeRow) defaultTree() (owner, part types.OID) {
	return when(t.definition.Default != nil, t.definition.OID), deparse.DomainDefault
}

func (r *Reader) defaultText(t typeRow) (string, bool) {
	if t.definition.Default == nil {
		return "", false
	}
	return (&deparse.Printer{Env: r.Env}).Stored(t.definition.Default), true
}

func (t typeRow) kind() byte {
	switch {
	case t.Base != nil:
		return 'd'
	case t.Category == types.EnumCategory:
		return 'e'
	case t.Category == types.CompositeCategory:
		return 'c'
	case t.category() == byte(types.PseudoCategory) || t.Is(types.Unknown):
		return 'p'
	}
	return 'b'
}

func (t typeRow) category() byte {
	if t.Elem != nil && t.Elem.Category == types.PseudoCategory {
		return byte(types.PseudoCategory)
	}
	return byte(t.Category)
}

func typeOID(t *types.Type) types.OID {
	if t == nil {
		return 0
	}
	return t.OID
}

func isByValue(t *types.Type) bool { return 0 < t.Len && t.Len <= 8 && t.Len&(t.Len-1) == 0 }

// typeFacts is how PostgreSQL lays out a type, and which functions it has for it.
type typeFacts struct {
	align, storage                                                        byte
	input, output, receive, send, typmodIn, typmodOut, analyze, subscript types.OID
}

// knownFacts reads data/types.txt, whose entries are a name and the fields of typeFacts. It also
// has those of PostgreSQL's base types that are not defined here, and derives those of any other, so that
// defining a type takes no entry.
var knownFacts = sync.OnceValue(func() map[string]typeFacts {
	all := map[string]typeFacts{}
	for _, words := range entries("types.txt") {
		f := mapped(words[3:], supportOID)
		all[words[0]] = typeFacts{words[1][0], words[2][0], f[0], f[1], f[2], f[3], f[4], f[5], f[6], f[7]}
	}
	for _, t := range unlistedTypes() {
		f := mapped(derivedSupport(t), func(words []string) types.OID { return supportOID(words[0]) })
		all[t.Name] = typeFacts{
			align: 'i', storage: cmp.Or(when[byte](t.Len > 0, 'p'), 'e'),
			input: f[0], output: f[1], receive: f[2], send: f[3], typmodIn: cmp.Or(f[4:]...),
		}
	}
	return all
})

// unlistedTypes returns the built-in types that PostgreSQL itself lacks, such as an extension's.
func unlistedTypes() []*types.Type {
	listed := mapped(entries("types.txt"), func(words []string) string { return words[0] })
	return slices.DeleteFunc(slices.Collect(types.All()), func(t *types.Type) bool { return t.IsArray() || slices.Contains(listed, t.Name) })
}

func factsOf(t *types.Type) typeFacts {
	switch {
	case t.Base != nil:
		f, domain := factsOf(t.Base), knownFacts()["(domain)"]
		f.input, f.receive, f.typmodIn, f.typmodOut = domain.input, domain.receive, 0, 0
		return f
	case t.IsArray():
		f, element := knownFacts()["(array)"], factsOf(t.Elem)
		f.align, f.typmodIn, f.typmodOut = cmp.Or(when[byte](element.align == 'd', 'd'), 'i'), element.typmodIn, element.typmodOut
		return f
	case t.Category == types.EnumCategory:
		return knownFacts()["(enum)"]
	case t.Category == types.CompositeCategory:
		return knownFacts()["record"]
	}
	return knownFacts()[t.Name]
}

// collationOIDs agrees with pg_collation.
var collationOIDs = map[string]types.OID{
	"default": 100, "pg_c_utf8": 811, "C": 950, "POSIX": 951, "ucs_basic": 962, "C.utf8": 12345, "C.UTF-8": 12346,
}

// collation returns the collation that was written or, for "", that of the type; 0 if it has none.
func (r *Reader) collation(written string, t *types.Type) types.OID {
	switch {
	case written != "":
		return collationOIDs[strings.TrimPrefix(written, catalog.SystemSchema+".")]
	case t.Base != nil && catalog.IsSystem(t.OID) && t.Category == types.StringCategory, t.Is(types.Name):
		return collationOIDs["C"]
	case t.Base != nil:
		return r.collation(asType(r.Catalog.ByOID(t.OID)).Collation, t.Base)
	case t.Elem != nil:
		return r.collation("", t.Elem)
	}
	return when(t.Category == types.StringCategory || t.Is(types.NodeTree), collationOIDs["default"])
}

type label struct {
	*catalog.Type
	position int
}

func labels(r *Reader) (all []label) {
	for _, t := range ofKinds[*catalog.Type](catalog.EnumKind)(r) {
		for i := range t.LabelOIDs {
			all = append(all, label{t, i})
		}
	}
	return all
}

var pgEnum = project(labels,
	col("oid", types.OIDType, func(l label) types.OID { return l.LabelOIDs[l.position] }),
	col("enumtypid", types.OIDType, func(l label) types.OID { return l.Type.Type.OID }).found(byOID),
	col("enumsortorder", types.Float4, func(l label) float32 { return float32(l.position + 1) }),
	col("enumlabel", types.Name, func(l label) string { return l.Type.Type.Labels[l.position] }),
)
