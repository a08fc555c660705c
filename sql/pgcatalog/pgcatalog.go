// Package pgcatalog is pg_catalog and information_schema: relations that the ordinary binder and
// planner read, with PostgreSQL's columns, types and OIDs. data/relations.txt lists them all. Each is
//
//   - a projection of live objects, whose columns a Go table gives;
//   - or a query in data/*.sql, bound when it is first used, whose outputs fill the listed columns of
//     the same names and leave the others blank;
//   - or empty, because it describes a feature that does not exist here.
//
// Invariants:
//   - Nothing is stored, and nothing can be written to.
//   - A scan computes only the columns that it needs. Unless they are live, they are kept until the
//     catalog or the session's way of spelling names and values changes.
//     So are the entries by which the planner looks into a large relation.
//   - Rows that are sought by an OID or a name are projected from the objects that may have them, and no others.
//   - Everybody may read a relation unless it is listed as private. A view reads as the first superuser.
package pgcatalog

import (
	"cmp"
	"embed"
	"io/fs"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/pgflat/pgflat/internal/acl"
	"github.com/pgflat/pgflat/internal/expr"
	"github.com/pgflat/pgflat/internal/types"
	"github.com/pgflat/pgflat/storage/catalog"
)

//go:embed data
var data embed.FS

func init() {
	system = sync.OnceValue(load)
	catalog.DefineSystem(catalog.System{
		Catalog: func() *catalog.Catalog { return system().catalog },
		Query:   func(view types.OID) *expr.Query { return system().relations[view].query() },
	})
}

// projections has the relations whose rows come from Go, by name.
func projections() map[string]projection {
	return map[string]projection{
		"pg_am": pgAM, "pg_attrdef": pgAttrdef, "pg_attribute": pgAttribute, "pg_authid": pgAuthID,
		"pg_auth_members": pgAuthMembers, "pg_db_role_setting": pgDBRoleSetting, "pg_default_acl": pgDefaultACL,
		"pg_policy": pgPolicy, "pg_shdepend": pgShdepend, "pg_shdescription": pgShdescription,
		"pg_cast": pgCast, "pg_class": pgClass,
		"pg_constraint": pgConstraint, "pg_cursors": pgCursors, "pg_database": pgDatabase, "pg_depend": pgDepend,
		"pg_description": pgDescription, "pg_enum": pgEnum, "pg_extension": pgExtension, "pg_index": pgIndex,
		"pg_locks": pgLocks, "pg_namespace": pgNamespace, "pg_opclass": pgOpclass, "pg_operator": pgOperator,
		"pg_prepared_statements": pgPreparedStatements, "pg_proc": pgProc, "pg_rewrite": pgRewrite,
		"pg_sequence": pgSequence, "pg_settings": pgSettings, "pg_stat_activity": pgStatActivity,
		"pg_stat_ssl": pgStatSSL, "pg_trigger": pgTrigger, "pg_type": pgType,
	}
}

// relation is what a catalog.Object does not say of a system relation.
type relation struct {
	kind   byte // as in pg_class, however it is implemented
	shared bool
	rows   projection         // or
	query  func() *expr.Query // or neither, if it is empty
}

type systemObjects struct {
	catalog   *catalog.Catalog
	relations map[types.OID]*relation
}

// system is set by init, as the projections that it loads use it in turn.
var system func() systemObjects

// domains are the types of information_schema's columns.
var domains = []*types.Type{
	domain(13342, "cardinal_number", types.Int4, types.NoTypmod),
	domain(13345, "character_data", types.Varchar, types.NoTypmod),
	domain(13347, "sql_identifier", types.Name, types.NoTypmod),
	domain(13353, "time_stamp", types.TimestampTZ, 2),
	domain(13355, "yes_or_no", types.Varchar, 7),
}

func domain(oid types.OID, name string, base types.Ref, typmod types.Typmod) *types.Type {
	return types.NewDomain(oid, oid-1, name, name, base.Untyped(), typmod)
}

// load reads data/relations.txt. An entry is name, kind, OID, row type, array type and perhaps
// "shared" or "private"; indented lines follow with name:type for each column, and ! if it is NOT NULL.
func load() systemObjects {
	s := systemObjects{relations: map[types.OID]*relation{}}
	var changes []catalog.Change
	domainsByName := map[string]*types.Type{}
	for _, t := range domains {
		domainsByName[t.Name] = t
		id := catalog.Ident{OID: t.OID, Name: catalog.Name{Schema: catalog.InformationSchema, Name: t.Name}, Owner: acl.Bootstrap}
		changes = append(changes, catalog.Change{Object: &catalog.Type{Ident: id, Type: t, Value: expr.NewVar("value", t.Base, t.BaseTypmod)}})
	}
	projected, queries := projections(), queryTexts()
	for _, words := range entries("relations.txt") {
		schema, name, _ := strings.Cut(words[0], ".")
		id := catalog.Ident{OID: number(words[2]), Name: catalog.Name{Schema: schema, Name: name}, Owner: acl.Bootstrap}
		if id.ACL = acl.TableClass.Default(id.Owner); !slices.Contains(words, "private") {
			id.ACL = append(id.ACL, acl.Item{Grantee: acl.Public, Grantor: id.Owner, Privileges: acl.Select})
		}
		r := &relation{kind: words[1][0], shared: slices.Contains(words, "shared"), rows: projected[name]}
		var columns []catalog.Column
		if r.rows != nil {
			columns = r.rows.shape(r.kind == 'r')
		}
		for _, word := range words[5:] {
			word, notNull := strings.CutSuffix(word, "!")
			if name, typeName, isColumn := strings.Cut(word, ":"); isColumn {
				columns = append(columns, newColumn(name, cmp.Or(domainsByName[typeName], types.ByName(typeName)), notNull))
			}
		}
		s.relations[id.OID] = r
		rowType := types.NewComposite(number(words[3]), number(words[4]), name, name, numbered(columns))
		var object catalog.Object = &catalog.Table{Ident: id, Columns: columns, LastNumber: int16(len(columns)), RowType: rowType}
		if text, isQuery := queries[words[0]]; isQuery {
			object = &catalog.View{Ident: id, Columns: columns, RowType: rowType}
			r.query = sync.OnceValue(func() *expr.Query { return mustBind(text, columns) })
		}
		changes = append(changes, catalog.Change{Object: object})
	}
	s.catalog = new(catalog.Catalog).With(changes...)
	return s
}

func newColumn(name string, t *types.Type, notNull bool) catalog.Column {
	return catalog.Column{Field: types.Field{Name: name, Type: t, Typmod: types.NoTypmod}, NotNull: notNull}
}

// numbered completes columns, and returns their fields.
func numbered(columns []catalog.Column) []types.Field {
	fields := make([]types.Field, len(columns))
	for i := range columns {
		c := &columns[i]
		c.Number, c.Var, fields[i] = int16(i+1), expr.NewVar(c.Name, c.Type, c.Typmod), c.Field
	}
	return fields
}

// entries returns the words of each entry of a data file. An indented line continues an entry.
func entries(file string) (all [][]string) {
	for line := range strings.Lines(strings.ReplaceAll(string(must(fs.ReadFile(data, "data/"+file))), "\n\t", " ")) {
		all = append(all, strings.Fields(line))
	}
	return all
}

func number(word string) types.OID { return types.OID(must(strconv.ParseUint(word, 10, 32))) }

// must is for what can fail only if this package's data is wrong.
func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}
