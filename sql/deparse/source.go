package deparse

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/pgflat/pgflat/internal/expr"
	"github.com/pgflat/pgflat/internal/ident"
	"github.com/pgflat/pgflat/internal/lists"
	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/internal/types"
	"github.com/pgflat/pgflat/storage/catalog"
)

// source prints an item of FROM, and says how to spell its columns.
func (p *Printer) source(s expr.Source) string {
	switch s := s.(type) {
	case *expr.Join:
		return p.join(s)
	case *expr.Table:
		return p.table(s)
	case *expr.CTERef:
		names := outputNames(s.CTE.Query)
		copy(names, s.CTE.Columns)
		return ident.Quote(s.CTE.Name) + p.alias(&s.Relation, s.CTE.Name, names)
	case *expr.Functions:
		return p.functions(s)
	case *expr.Derived:
		if s.View != 0 {
			return p.stored(&s.Relation, s.View, func(i int, columns []catalog.Column) string { return columns[i].Name })
		}
		names := outputNames(s.Query)
		if s.Syntax != nil {
			p.qualify = true
			return "LATERAL " + p.syntax(s.Syntax) + p.alias(&s.Relation, "", names)
		}
		return p.lateral(func() string { return p.nested(s.Query, names) }) + p.alias(&s.Relation, "", names)
	}
	panic(pgerr.Unsupported(fmt.Sprintf("printing a source of kind %T", s)))
}

// lateral prints a source, as LATERAL if it uses the columns of its neighbours.
func (p *Printer) lateral(source func() string) string {
	if p.outerUses == nil {
		p.outerUses = map[int]int{}
	}
	before := p.outerUses[p.depth]
	text := source()
	return when(p.outerUses[p.depth] > before, "LATERAL ") + text
}

// alias gives a relation a name that no enclosing one has, and returns what must follow it to say so.
// own is the name that it would have otherwise, and names are likewise those of its columns.
func (p *Printer) alias(r *expr.Relation, own string, names []string) string {
	wanted := cmp.Or(r.Alias, own, "unnamed_subquery")
	alias := wanted
	for n := 1; slices.Contains(p.aliases, alias); n++ {
		alias = wanted + "_" + strconv.Itoa(n)
	}
	p.aliases = append(p.aliases, alias)
	if lock := r.Lock; lock.Strength != 0 {
		p.locks += p.clause(0, " "+lock.Strength.String()) + "OF " + ident.Quote(alias) + [...]string{"", " SKIP LOCKED", " NOWAIT"}[lock.Policy]
	}
	level, renamed := p.depth, false
	spell := func(v *expr.Expr, name string) {
		set(&p.spelled, v, func() string {
			if p.depth > level && p.outerUses != nil {
				p.outerUses[level]++
			}
			return when(p.qualify || v == r.Row, ident.Quote(alias)+".") + name
		})
	}
	for i, column := range r.Columns {
		name := column.Name
		for n := 1; slices.Contains(names[:i], name); n++ {
			name = column.Name + "_" + strconv.Itoa(n)
		}
		renamed, names[i] = renamed || name != names[i], name
		spell(column, ident.Quote(name))
	}
	for _, column := range r.System {
		spell(column, ident.Quote(column.Name))
	}
	if r.Row != nil {
		spell(r.Row, "*")
	}
	return when(alias != own || renamed, " "+ident.Quote(alias)) + when(renamed, "("+commas(names, ident.Quote)+")")
}

// nameByPosition spells the columns of a set operation, which only ORDER BY can use.
func (p *Printer) nameByPosition(r *expr.Relation) {
	for i, column := range r.Columns {
		set(&p.spelled, column, func() string { return strconv.Itoa(i + 1) })
	}
}

func (p *Printer) table(s *expr.Table) string {
	text := p.stored(&s.Relation, s.OID, func(i int, columns []catalog.Column) string {
		if s.Numbers == nil {
			return columns[i].Name
		}
		if k := catalog.ColumnNumbered(columns, s.Numbers[i]); k >= 0 {
			return columns[k].Name
		}
		return fmt.Sprint("dropped", i)
	})
	if s.Sample == nil {
		return text
	}
	text += " TABLESAMPLE " + map[bool]string{true: "system", false: "bernoulli"}[s.Sample.ByBlock] + " (" + p.Stored(s.Sample.Percent) + ")"
	if s.Sample.Seed != nil {
		text += " REPEATABLE (" + p.Stored(s.Sample.Seed) + ")"
	}
	return text
}

// stored prints a table or view under the names that it and its columns have now.
func (p *Printer) stored(r *expr.Relation, oid types.OID, nameOf func(i int, columns []catalog.Column) string) string {
	object, present := p.Env.Catalog.ByOID(oid), *r
	names := make([]string, len(r.Columns))
	present.Columns = nil
	for i, column := range r.Columns {
		renamed := *column
		renamed.Name = nameOf(i, catalog.ColumnsOf(object))
		names[i], present.Columns = renamed.Name, append(present.Columns, &renamed)
	}
	return p.relationName(object) + p.alias(&present, object.Identity().Name.Name, names)
}

func (p *Printer) functions(s *expr.Functions) string {
	lateral := false
	calls := lists.Map(s.Calls, func(call expr.FunctionRows) string {
		call.Expr.FreeVars(func(*expr.Expr) { lateral = true })
		text := p.asFunction(call)
		if call.Expand && call.Expr.Kind == expr.Call && call.Expr.Type.Is(types.Record) && len(call.Expr.Func.Outputs) == 0 {
			text += " AS (" + commas(call.Expr.Type.Fields, func(f types.Field) string { return ident.Quote(f.Name) + " " + p.exactType(f.Type, f.Typmod) }) + ")"
		}
		return text
	})
	text := strings.Join(calls, ", ")
	if len(calls) > 1 || text != p.asFunction(s.Calls[0]) {
		text = "ROWS FROM(" + text + ")"
	}
	return when(lateral, "LATERAL ") + text + when(s.Ordinality, " WITH ORDINALITY") + p.alias(&s.Relation, "", make([]string, len(s.Columns)))
}

// asFunction prints an expression in one of the forms that FROM allows.
func (p *Printer) asFunction(call expr.FunctionRows) string {
	e := p.resolve(call.Expr)
	if domain := p.converted(e); domain != nil && call.Expand && domain.Type.Underlying().Is(e.Type) {
		e = p.resolve(domain)
	}
	isCall := (e.Kind == expr.Call || keywords[e.Kind] != "" || e.Written == expr.AsNullIf) && !isOperation(e) && p.converted(e) == nil
	if isCall || p.hasSyntax(e) || e.Written == expr.AsKeyword {
		return p.expr(e)
	}
	return "CAST(" + p.expr(e) + " AS " + p.exactType(e.Type, e.Typmod) + ")"
}

func (p *Printer) join(s *expr.Join) string {
	if s.On == nil && s.Kind == expr.InnerJoin && s.Listed {
		return p.source(s.Left) + "," + p.line(4-clauseIndent) + p.source(s.Right)
	}
	left, right := p.source(s.Left), p.source(s.Right)
	if _, isJoin := s.Right.(*expr.Join); isJoin && p.Pretty {
		right = "(" + right + ")"
	}
	if s.On == nil && s.Kind == expr.InnerJoin {
		return p.parenthesised(left + p.clause(4, " CROSS JOIN") + right)
	}
	keyword := [...]string{"", " LEFT", " RIGHT", " FULL"}[s.Kind] + " JOIN"
	return p.parenthesised(left + p.clause(4, keyword) + right + " ON " + p.parenthesised(p.expr(cmp.Or(s.On, expr.NewBool(true)))))
}
