package deparse

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/pgflat/pgflat/internal/expr"
	"github.com/pgflat/pgflat/internal/ident"
	"github.com/pgflat/pgflat/internal/lists"
	"github.com/pgflat/pgflat/internal/types"
	"github.com/pgflat/pgflat/storage/catalog"
)

var modeWords = map[catalog.ParamMode]string{catalog.Out: "OUT ", catalog.InOut: "INOUT ", catalog.Variadic: "VARIADIC "}

func (p *Printer) params(f *catalog.Function, ofTable, withDefaults bool) string {
	params := slices.DeleteFunc(slices.Clone(f.Params), func(param catalog.Param) bool { return (param.Mode == catalog.TableColumn) != ofTable })
	return commas(params, func(param catalog.Param) string {
		text := when(f.Procedure && param.Mode == catalog.In, "IN ") + modeWords[param.Mode] +
			when(param.Name != "", ident.Quote(param.Name)+" ") + p.typeName(param.Type, types.NoTypmod)
		if withDefaults && param.Default != nil {
			text += " DEFAULT " + p.Stored(param.Default)
		}
		return text
	})
}

// Arguments returns the parameters of a function as CREATE FUNCTION lists them.
func (p *Printer) Arguments(f *catalog.Function, withDefaults bool) string {
	return p.params(f, false, withDefaults)
}

// Result returns what follows RETURNS, or "" for a procedure.
func (p *Printer) Result(f *catalog.Function) string {
	if columns := p.params(f, true, false); columns != "" {
		return "TABLE(" + columns + ")"
	}
	return when(!f.Procedure, when(f.Routine.Class == expr.SetReturning, "SETOF ")+p.typeName(f.Routine.Result, types.NoTypmod))
}

// Function returns the statement that creates a function or procedure.
func (p *Printer) Function(f *catalog.Function) string {
	kind := string(catalog.KindOf(f))
	attributes := [...]string{" IMMUTABLE", " STABLE", ""}[f.Routine.Volatility] +
		when(f.Parallel != "unsafe", " PARALLEL "+strings.ToUpper(f.Parallel)) + when(f.Routine.Strict, " STRICT") +
		when(f.SecurityDefiner, " SECURITY DEFINER") + when(f.Leakproof, " LEAKPROOF") +
		when(f.Cost != 100, fmt.Sprintf(" COST %g", f.Cost)) + when(f.Rows != 0 && f.Rows != 1000, fmt.Sprintf(" ROWS %g", f.Rows))
	return fmt.Sprintf("CREATE OR REPLACE %s %s(%s)\n", strings.ToUpper(kind), p.qualified(f.Name), p.Arguments(f, true)) +
		when(!f.Procedure, " RETURNS "+p.Result(f)+"\n") + " LANGUAGE " + string(f.Language) + "\n" + when(attributes != "", attributes+"\n") +
		strings.Join(lists.Map(f.Settings, settingClause), "") + cmp.Or(p.InlineBody(f), quotedBody(kind, f.Body)) + "\n"
}

func quotedBody(tag, body string) string {
	for strings.Contains(body, "$"+tag) {
		tag += "x"
	}
	return "AS $" + tag + "$" + body + "$" + tag + "$"
}

// InlineBody returns a body in the SQL standard's form, or "" if f has none.
func (p *Printer) InlineBody(f *catalog.Function) string {
	p.function = f
	switch {
	case f.Inline == nil:
		return ""
	case f.Returns:
		return "RETURN " + p.Expr(f.Inline[0].Outputs[0].Expr)
	}
	p.depth, p.indent = 1, 1
	return "BEGIN ATOMIC\n" + p.Statements(f.Inline) + "END"
}

// Statements returns queries, each ended by a semicolon.
func (p *Printer) Statements(queries []*expr.Query) string {
	return strings.Join(lists.Map(queries, func(q *expr.Query) string { return finish(p.query(q, outputNames(q))) + ";\n" }), "")
}

// parameter qualifies a name wherever a column could hide it.
func (p *Printer) parameter(index int) string {
	if f := p.function; f != nil {
		inputs := slices.DeleteFunc(slices.Clone(f.Params), func(param catalog.Param) bool { return !param.Mode.IsInput() })
		if name := inputs[index].Name; name != "" {
			return when(len(p.aliases) > 0, ident.Quote(f.Name.Name)+".") + ident.Quote(name)
		}
	}
	return fmt.Sprintf("$%d", index+1)
}

func settingClause(setting string) string {
	name, value, _ := strings.Cut(setting, "=")
	values := []string{value}
	if name == "search_path" {
		values = lists.Map(strings.Split(value, ", "), func(item string) string { return strings.Trim(item, `"`) })
	}
	return " SET " + ident.Quote(name) + " TO " + commas(values, literal) + "\n"
}
