package pgcatalog

import (
	"cmp"
	"slices"

	"github.com/pgflat/pgflat/internal/expr"
	trees "github.com/pgflat/pgflat/internal/tree"
	"github.com/pgflat/pgflat/internal/types"
	"github.com/pgflat/pgflat/sql/depend"
	"github.com/pgflat/pgflat/storage/catalog"
)

// The kinds of dependency.
const (
	normal    = 'n'
	automatic = 'a'
	internal  = 'i'
	member    = 'e' // of an extension
)

type dependency struct {
	from, to address
	kind     byte
}

var pgDepend = project(dependencies,
	col("classid", types.OIDType, func(d dependency) types.OID { return d.from.class }),
	col("objid", types.OIDType, func(d dependency) types.OID { return d.from.oid }).found(byKnownOID),
	col("objsubid", types.Int4, func(d dependency) int32 { return d.from.column }),
	col("refclassid", types.OIDType, func(d dependency) types.OID { return d.to.class }),
	col("refobjid", types.OIDType, func(d dependency) types.OID { return d.to.oid }).found(byUse),
	col("refobjsubid", types.Int4, func(d dependency) int32 { return d.to.column }),
	col("deptype", types.Char, func(d dependency) byte { return d.kind }),
).about(0, 3)

// graph collects dependencies, each once, and as in PostgreSQL none on what can never be dropped.
type graph struct {
	*Reader
	edges []dependency
	seen  map[dependency]bool
}

func dependencies(r *Reader) []dependency {
	g := &graph{Reader: r, seen: map[dependency]bool{}}
	for _, object := range r.own() {
		g.addObject(object)
	}
	for _, c := range constraints(r) {
		g.addConstraint(c)
	}
	for _, t := range triggers(r) {
		g.add(addressIn("pg_trigger", t.OID), addressIn("pg_class", t.table), automatic)
		if t.Constraint.OID != 0 {
			g.add(addressIn("pg_constraint", t.Constraint.OID), addressIn("pg_trigger", t.OID), internal)
		}
		if t.Builtin == "" {
			g.add(addressIn("pg_trigger", t.OID), addressIn("pg_proc", t.Function), normal)
		}
		for _, number := range slices.Concat(t.UpdateOf, t.WhenColumns) {
			g.add(addressIn("pg_trigger", t.OID), columnAddress(t.table, number), normal)
		}
	}
	for _, p := range policies(r) {
		g.add(addressIn("pg_policy", p.OID), addressOf(p.table), automatic)
		g.addNeeds(addressIn("pg_policy", p.OID), p.Conditions(), p.table, normal)
	}
	for _, d := range allDefaultPrivileges(r) {
		if d.schema != 0 {
			g.add(addressIn("pg_default_acl", d.OID), addressIn("pg_namespace", d.schema), automatic)
		}
	}
	if r.sought == nil {
		g.addMembers()
	}
	return g.edges
}

func (g *graph) add(from, to address, kind byte) {
	if edge := (dependency{from, to, kind}); !g.seen[edge] && from != to {
		g.seen[edge], g.edges = true, append(g.edges, edge)
	}
}

func (g *graph) addType(from address, t *types.Type) {
	if t != nil && t.OID >= types.FirstUserOID {
		g.add(from, addressIn("pg_type", t.OID), normal)
	}
}

// addNeeds adds what the trees within root refer to. The columns of owner count as kind.
func (g *graph) addNeeds(from address, root any, owner catalog.Object, kind byte) {
	refs := depend.Needs(g.Env, root, owner)
	for _, ref := range refs {
		switch object := g.Catalog.ByOID(ref.OID); {
		case object == nil || catalog.IsSystem(ref.OID):
		case ref.Column != 0:
			g.add(from, columnAddress(ref.OID, ref.Column), cmp.Or(when(object == owner, kind), normal))
		case !slices.ContainsFunc(refs, func(other catalog.Ref) bool { return other.OID == ref.OID && other.Column != 0 }):
			g.add(from, addressOf(object), normal)
		}
	}
}

func (g *graph) addObject(object catalog.Object) {
	self, oid := addressOf(object), oidOf(object)
	_, isIndex := object.(*catalog.Index)
	if schema := object.Identity().Name.Schema; schema != "" && schema != catalog.SystemSchema && !isIndex {
		g.add(self, addressOf(g.Catalog.Schema(schema)), normal)
	}
	if t := catalog.TypeOf(object); t != nil {
		g.add(addressIn("pg_type", t.Array.OID), addressIn("pg_type", t.OID), internal)
		g.add(addressIn("pg_type", t.OID), self, internal)
		g.addType(self, t.Base)
	}
	g.addColumns(object)
	switch o := object.(type) {
	case *catalog.Table:
		g.addRule(oid, o.Query)
	case *catalog.View:
		g.addRule(oid, o.Query)
	case *catalog.Index:
		g.addIndex(o)
	case *catalog.Sequence:
		if o.OwnedBy.OID != 0 {
			g.add(self, columnAddress(o.OwnedBy.OID, o.OwnedBy.Column), cmp.Or(when[byte](o.IsIdentity, internal), automatic))
		}
	case *catalog.Type:
		if g.addNeeds(self, o.Default, nil, normal); catalog.KindOf(o) == catalog.CompositeKind {
			g.add(addressIn("pg_class", oid), self, internal)
		}
	case *catalog.Function:
		g.addType(self, o.Routine.Result)
		g.addNeeds(self, o.Inline, nil, normal)
		g.addGroupingKeys(self, o.Inline)
		for _, param := range o.Params {
			g.addType(self, param.Type)
			g.addNeeds(self, param.Default, nil, normal)
		}
	}
}

func (g *graph) addColumns(object catalog.Object) {
	columns := catalog.ColumnsOf(object)
	for i := range columns {
		a, self := attribute{oidOf(object), &columns[i]}, columnAddress(oidOf(object), columns[i].Number)
		if g.addType(self, a.Type); a.hasDefault() {
			from := addressIn("pg_attrdef", a.DefaultOID)
			g.add(from, self, cmp.Or(when[byte](a.Generated, internal), automatic))
			g.addNeeds(from, a.Default, object, normal)
		}
	}
}

func (g *graph) addRule(view types.OID, query *expr.Query) {
	if query != nil {
		g.add(addressIn("pg_rewrite", view), addressIn("pg_class", view), internal)
		g.addNeeds(addressIn("pg_rewrite", view), query, nil, normal)
		g.addGroupingKeys(addressIn("pg_rewrite", view), query)
	}
}

// addGroupingKeys adds the primary keys that let the queries in root leave columns out of GROUP BY.
func (g *graph) addGroupingKeys(from address, root any) {
	for _, oid := range trees.GroupedByKey(root) {
		if key := g.Catalog.ByOID(oid).(*catalog.Table).PrimaryKey(); key != nil {
			g.add(from, addressIn("pg_constraint", key.Constraint), normal)
		}
	}
}

func (g *graph) addIndex(index *catalog.Index) {
	self, table := addressOf(index), g.tableOf(index)
	for _, oid := range keyClasses(g.Reader, index) {
		if operatorClasses()[oid-firstClassOID].extension != "" {
			g.add(self, addressIn("pg_opclass", oid), normal)
		}
	}
	if index.Constraint != 0 {
		g.add(self, addressIn("pg_constraint", index.Constraint), internal)
		return
	}
	for _, number := range index.Include {
		g.add(self, columnAddress(table.OID, number), automatic)
	}
	if !slices.ContainsFunc(index.Keys, func(key catalog.IndexKey) bool { return key.Expr == nil }) {
		g.add(self, addressOf(table), automatic)
	}
	g.addNeeds(self, append(table.KeyExprs(index), index.Where), table, automatic)
}

func (g *graph) addConstraint(c *constraint) {
	self := addressIn("pg_constraint", c.OID)
	if c.columns == nil {
		g.add(self, addressOf(c.owner), automatic)
	}
	for _, number := range c.columns {
		g.add(self, columnAddress(oidOf(c.owner), number), automatic)
	}
	if g.addNeeds(self, c.condition, c.owner, normal); c.kind == 'f' {
		g.addNeeds(self, c.foreign, nil, normal)
	}
}

func (g *graph) addMembers() {
	add := func(class string, oid types.OID, extension string) {
		if installed := g.Catalog.Extension(extension); installed != nil {
			g.add(addressIn(class, oid), addressOf(installed), member)
		}
	}
	add("pg_language", languageOIDs[catalog.PLpgSQL], string(catalog.PLpgSQL))
	for t := range types.All() {
		add("pg_type", t.OID, t.Extension)
	}
	for _, p := range builtinProcs().all {
		add("pg_proc", p.OID, p.extension)
	}
	for _, b := range operators(g.Reader) {
		add("pg_operator", builtinOID(b), extensionOf(b))
	}
	for _, b := range casts(g.Reader) {
		add("pg_cast", builtinOID(b), extensionOf(b))
	}
	for _, m := range catalog.Methods {
		add("pg_am", methodOIDs[m.Name], m.Extension)
	}
	for _, c := range operatorClasses() {
		add("pg_opclass", c.oid, c.extension)
		add("pg_opfamily", c.oid, c.extension)
	}
}
