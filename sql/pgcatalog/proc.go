package pgcatalog

import (
	"cmp"
	"slices"
	"strings"
	"sync"

	"github.com/pgflat/pgflat/functions"
	"github.com/pgflat/pgflat/functions/builtin"
	"github.com/pgflat/pgflat/internal/acl"
	"github.com/pgflat/pgflat/internal/expr"
	"github.com/pgflat/pgflat/internal/types"
	"github.com/pgflat/pgflat/storage/catalog"
)

// firstBuiltinOID starts the OIDs of built-in functions, operators and casts, which differ from PostgreSQL's.
const firstBuiltinOID = 7000

func builtinOID(b *functions.Builtin) types.OID { return firstBuiltinOID + types.OID(b.ID) }

// proc is a function. A built-in has no language, and usually no schema.
type proc struct {
	*catalog.Function
	extension string
}

type procIndex struct {
	all    []proc
	byOID  map[types.OID]proc
	byName map[string][]proc
}

// builtinProcs also has the functions of data/support.txt, which other relations name but SQL cannot
// call. Its entries are OID, name, result and arguments.
var builtinProcs = sync.OnceValue(func() procIndex {
	index := procIndex{byOID: map[types.OID]proc{}, byName: map[string][]proc{}}
	add := func(oid types.OID, b *functions.Builtin) {
		p := proc{&catalog.Function{
			Ident:   catalog.Ident{OID: oid, Name: catalog.Name{Schema: b.Schema, Name: b.Name}, Owner: acl.Bootstrap},
			Routine: &b.Routine, Params: paramsOf(b), Body: b.Name, Parallel: "safe", Cost: 1, Rows: when[float32](b.Class == expr.SetReturning, 1000),
		}, b.Extension}
		index.all, index.byOID[oid], index.byName[b.Name] = append(index.all, p), p, append(index.byName[b.Name], p)
	}
	for b := range builtin.All() {
		if b.Name != "" && !strings.HasPrefix(b.Name, "pgflat_") {
			add(builtinOID(b), b)
		}
	}
	support := func(oid types.OID, name, extension string, signature ...*types.Type) {
		if index.byName[name] == nil && !slices.Contains(signature, nil) {
			b := functions.Declare(expr.Scalar, name, signature[1:], signature[0]).From(extension)
			add(oid, &b)
		}
	}
	for _, words := range entries("support.txt") {
		support(number(words[0]), words[1], when(number(words[0]) > firstExtensionSupport, "vector"), mapped(words[2:], types.ByName)...)
	}
	oid := firstDerivedSupport
	for _, t := range unlistedTypes() {
		for _, words := range derivedSupport(t) {
			support(oid, words[0], t.Extension, mapped(words[1:], types.ByName)...)
			oid++
		}
	}
	return index
})

const firstExtensionSupport, firstDerivedSupport types.OID = 6800, 6810

// derivedSupport returns the name, result and arguments of the functions of a type that data/types.txt lacks.
func derivedSupport(t *types.Type) [][]string {
	all := [][]string{
		{t.Name + "_in", t.Name, "cstring", "oid", "int4"}, {t.Name + "_out", "cstring", t.Name},
		{t.Name + "_recv", t.Name, "internal", "oid", "int4"}, {t.Name + "_send", "bytea", t.Name},
	}
	if t.HasTypmod() {
		all = append(all, []string{t.Name + "_typmod_in", "int4", "internal"})
	}
	return all
}

func supportOID(name string) types.OID {
	if found := builtinProcs().byName[name]; found != nil {
		return found[0].OID
	}
	return 0
}

func paramsOf(b *functions.Builtin) (params []catalog.Param) {
	for i, t := range b.Args {
		param := catalog.Param{Type: t, Mode: catalog.In}
		if i < len(b.ArgNames) {
			param.Name = b.ArgNames[i]
		}
		if b.IsVariadic && i == len(b.Args)-1 {
			param.Mode, param.Type = catalog.Variadic, cmp.Or(t.Array, t)
		}
		if n := i - (len(b.Args) - len(b.Defaults)); n >= 0 {
			value := t.NewColumn(1)
			if value.ParseText(&types.Context{}, []byte(b.Defaults[n]), types.NoTypmod) == nil {
				param.Default = expr.NewConst(value)
			}
		}
		params = append(params, param)
	}
	for _, out := range b.Outputs {
		params = append(params, catalog.Param{Name: out.Name, Type: out.Type, Mode: catalog.Out})
	}
	return params
}

func procs(r *Reader) (all []proc) {
	for _, p := range builtinProcs().all {
		if r.wants(p.OID, p.Name.Name) && r.home(p.extension) != nil {
			all = append(all, r.granted(p))
		}
	}
	return append(all, mapped(ofKinds[*catalog.Function](catalog.FunctionKind, catalog.ProcedureKind)(r), userProc)...)
}

// granted returns a built-in with the privileges that its extension keeps for it.
func (n Names) granted(p proc) proc {
	if p.extension == "" {
		return p
	}
	f := *p.Function
	f.ACL = n.Catalog.Extension(p.extension).GrantOn(f.Routine).ACL
	return proc{&f, p.extension}
}

func userProc(f *catalog.Function) proc { return proc{Function: f} }

func (n Names) procByOID(oid types.OID) (proc, bool) {
	if f, ok := n.Catalog.ByOID(oid).(*catalog.Function); ok {
		return userProc(f), true
	}
	p, ok := builtinProcs().byOID[oid]
	return n.granted(p), ok && n.home(p.extension) != nil
}

// Function returns a function of any origin, or nil.
func (n Names) Function(oid types.OID) *catalog.Function {
	p, ok := n.procByOID(oid)
	return when(ok, p.Function)
}

func (n Names) schemaOf(p proc) *catalog.Schema {
	if p.Name.Schema == "" {
		return n.home(p.extension)
	}
	return n.Catalog.Schema(p.Name.Schema)
}

// The OIDs of languages agree with pg_language.
var (
	languageOIDs = map[catalog.Language]types.OID{"": 12, "c": 13, catalog.SQL: 14, catalog.PLpgSQL: 13901}
	procKinds    = map[expr.Class]byte{expr.Aggregate: 'a', expr.OrderedSet: 'a', expr.Window: 'w'}
)

var pgProc = project(procs,
	col("oid", types.OIDType, oidOf[proc]).found(byOID),
	col("proname", types.Name, nameOf[proc]).found(byFunctionName),
	ask("pronamespace", types.OIDType, func(r *Reader, p proc) types.OID { return r.schemaOf(p).OID }),
	ask("proowner", types.OIDType, ownerOf[proc]),
	col("prolang", types.OIDType, func(p proc) types.OID {
		return languageOIDs[cmp.Or(when[catalog.Language](p.extension != "", "c"), p.Language)]
	}),
	col("procost", types.Float4, func(p proc) float32 { return p.Cost }),
	col("prorows", types.Float4, func(p proc) float32 { return p.Rows }),
	col("provariadic", types.OIDType, proc.variadic),
	same[proc]("prosupport", types.RegProc, 0),
	col("prokind", types.Char, func(p proc) byte { return cmp.Or(when[byte](p.Procedure, 'p'), procKinds[p.Routine.Class], 'f') }),
	col("prosecdef", types.Bool, func(p proc) bool { return p.SecurityDefiner }),
	col("proleakproof", types.Bool, func(p proc) bool { return p.Leakproof }),
	col("proisstrict", types.Bool, func(p proc) bool { return p.Routine.Strict }),
	col("proretset", types.Bool, func(p proc) bool { return p.Routine.Class == expr.SetReturning }),
	col("provolatile", types.Char, func(p proc) byte { return "isv"[p.Routine.Volatility] }),
	col("proparallel", types.Char, func(p proc) byte { return cmp.Or(p.Parallel, "unsafe")[0] }),
	col("pronargs", types.Int2, func(p proc) int16 { return int16(len(p.Inputs())) }),
	col("pronargdefaults", types.Int2, proc.countDefaults),
	col("prorettype", types.OIDType, func(p proc) types.OID { return p.Routine.Result.OID }),
	vector("proargtypes", types.OIDVector, func(_ *Reader, p proc) []types.OID { return mapped(p.Inputs(), typeOID) }),
	list("proallargtypes", types.OIDType, func(p proc) []types.OID {
		return mapped(p.moded(), func(a catalog.Param) types.OID { return a.Type.OID })
	}),
	list("proargmodes", types.Char, func(p proc) []byte { return mapped(p.moded(), func(a catalog.Param) byte { return byte(a.Mode) }) }),
	list("proargnames", types.Text, proc.paramNames),
	tree("proargdefaults", func(p proc) (owner, part types.OID) { return when(p.countDefaults() > 0, p.OID), 0 }),
	null[proc]("protrftypes", types.OIDType.Array),
	col("prosrc", types.Text, func(p proc) string { return when(p.Inline == nil, p.Body) }),
	opt("probin", types.Text, func(p proc) string { return when(p.extension != "", "$libdir/"+p.extension) }),
	tree("prosqlbody", func(p proc) (owner, part types.OID) { return when(p.Inline != nil, p.OID), 0 }),
	list("proconfig", types.Text, func(p proc) []string { return slices.Concat(p.Settings) }),
	privileges("proacl", aclOf[proc]),
).about(2500, 0.05)

func (p proc) variadic() types.OID {
	i := slices.IndexFunc(p.Params, func(a catalog.Param) bool { return a.Mode == catalog.Variadic })
	if i < 0 {
		return 0
	}
	return cmp.Or(p.Params[i].Type.Elem, p.Params[i].Type).OID
}

// moded returns the parameters, unless all are plain inputs.
func (p proc) moded() []catalog.Param {
	return when(slices.ContainsFunc(p.Params, func(a catalog.Param) bool { return a.Mode != catalog.In }), p.Params)
}

func (p proc) paramNames() []string {
	names := mapped(p.Params, func(a catalog.Param) string { return a.Name })
	return when(strings.Join(names, "") != "", names)
}

func (p proc) countDefaults() (count int16) {
	for _, param := range p.Params {
		count += when[int16](param.Default != nil, 1)
	}
	return count
}
