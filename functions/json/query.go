package json

import (
	"errors"
	"fmt"
	"slices"

	"github.com/pgflat/pgflat/functions"
	"github.com/pgflat/pgflat/functions/json/patheval"
	"github.com/pgflat/pgflat/internal/jsonb"
	"github.com/pgflat/pgflat/internal/jsonpath"
	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/internal/types"
)

// Options are the clauses of a SQL/JSON query function, as a set of bits.
type Options = int32

// The options.
const (
	ErrorOnEmpty Options = 1 << iota
	ErrorOnError
	WrapSeveral
	WrapOne
	OmitQuotes
	// Fallback converts the value of an ON EMPTY or ON ERROR clause, which the column argument describes.
	Fallback
)

// Outcome says how a SQL/JSON query function fared.
type Outcome = int32

// The outcomes.
const (
	Found Outcome = iota
	Empty
	Failed
)

// Answer returns the row type of a query function whose value is of type t. The caller picks between
// that value and a default by the outcome, so that defaults are evaluated only when needed.
func Answer(t *types.Type, typmod types.Typmod) *types.Type {
	return types.RecordOf([]types.Field{functions.Out("outcome", types.Int4), {Name: "value", Type: t, Typmod: typmod}})
}

// queries stand behind JSON_EXISTS, JSON_VALUE, JSON_QUERY and JSON_TABLE.
var queries = []functions.Builtin{
	queryFunction("sqljson_exists", (*query).exists),
	queryFunction("sqljson_value", (*query).value),
	queryFunction("sqljson_query", (*query).query),
	table,
}

// The arguments of a query function. The values of the variables follow.
const (
	documentArg = iota
	pathArg
	optionsArg
	columnArg // the name in JSON_TABLE, or empty
	typmodArg
	namesArg  // of the variables
	resultArg // a NULL of the value's type
	firstValueArg
)

// passing evaluates paths with the variables of a PASSING clause.
type passing struct {
	patheval.Evaluator
	names  []string
	values []patheval.Item
	binary *encoder
}

func newPassing(site *functions.Site) *passing {
	p := &passing{binary: binary.newEncoder(site.Context)}
	p.Evaluator = patheval.Evaluator{Env: site.Env, Variables: p, UseZone: true}
	return p
}

func (p *passing) Lookup(name string) (patheval.Item, bool) {
	if i := slices.Index(p.names, name); i >= 0 && i < len(p.values) {
		return p.values[i], true
	}
	return patheval.Item{}, false
}

// pass reads the names of the variables, and their values from firstValue on.
func (p *passing) pass(r functions.Row, names, firstValue int) error {
	p.names, p.values = types.Elements[string](functions.Arg[types.Array](r, names)), p.values[:0]
	for _, c := range r.Columns[firstValue:] {
		item, err := p.item(cell{c, r.Index})
		if err != nil {
			return err
		}
		p.values = append(p.values, item)
	}
	return nil
}

func (p *passing) item(c cell) (item patheval.Item, err error) {
	if !c.isNull() {
		if moment, ok := patheval.Moment(c.column, c.row); ok {
			return moment, nil
		}
	}
	p.binary.Reset()
	if err = p.binary.value(c); err == nil {
		item.Value, err = binary.result(p.binary)
	}
	return item, err
}

// query is one call of a query function. Its methods append the value to out, unless they fail.
type query struct {
	*passing
	document jsonb.Value
	path     jsonpath.Path
	options  Options
	column   string
	field    types.Field
	out      *types.Column
}

var errEmpty = errors.New("no item")

func queryFunction(name string, run func(*query) error) functions.Builtin {
	args := functions.Args(types.JSONB, types.JSONPath, types.Int4, types.Text, types.Int4, textArray, types.Any)
	return functions.Vectorized(name, args, types.Record, func(site *functions.Site) functions.Kernel {
		q := &query{passing: newPassing(site), field: functions.Out("", site.Args[resultArg])}
		answer := Answer(q.field.Type, types.NoTypmod)
		return func(args []*types.Column, rows types.Selection, out *types.Column) error {
			q.out = q.field.Type.NewColumn(len(rows))
			columns := []*types.Column{types.Int4.NewColumn(len(rows)), q.out}
			calls := &functions.Calls{Site: site, Columns: args}
			for k, i := range rows {
				outcome, err := q.answer(functions.Row{Calls: calls, Index: int(i)}, run)
				if err != nil {
					return err
				}
				if q.out.Len() == k {
					q.out.AppendNull()
				}
				types.Append(columns[0], outcome)
				types.Values[types.Row](out)[i] = types.Row{Type: answer, Columns: columns, Index: k}
			}
			return nil
		}
	}).Variadic().AcceptsNull().Stable()
}

func (q *query) answer(r functions.Row, run func(*query) error) (Outcome, error) {
	if types.AnyNull(r.Columns[:resultArg], r.Index) {
		return Found, nil
	}
	q.document, q.path = functions.Arg[jsonb.Value](r, documentArg), functions.Arg[jsonpath.Path](r, pathArg)
	q.options, q.column = functions.Arg[Options](r, optionsArg), functions.Arg[string](r, columnArg)
	q.field.Typmod, q.Silent = functions.Arg[types.Typmod](r, typmodArg), !q.has(ErrorOnError)
	err := q.pass(r, namesArg, firstValueArg)
	if err == nil {
		err = run(q)
	}
	switch {
	case err == nil:
		return Found, nil
	case errors.Is(err, errEmpty) && q.has(ErrorOnEmpty):
		return Empty, pgerr.New(pgerr.NoSQLJSONItem, "no SQL/JSON item found for specified path%s", q.place(" of", ""))
	case errors.Is(err, errEmpty):
		return Empty, nil
	case q.has(Fallback) && q.Silent:
		return Failed, pgerr.New(pgerr.DatatypeMismatch, "could not coerce %s to the RETURNING type", q.column).WithDetail("%s", pgerr.From(err).Message)
	case q.Silences(err):
		return Failed, nil
	}
	return Failed, err
}

func (q *query) has(option Options) bool { return q.options&option != 0 }

// place names the column of JSON_TABLE in a message, if there is one.
func (q *query) place(preposition, otherwise string) string {
	if q.column == "" {
		return otherwise
	}
	return fmt.Sprintf(`%s column "%s"`, preposition, q.column)
}

func (q *query) items() ([]patheval.Item, error) {
	items, err := q.Query(q.path, q.document)
	if err == nil && len(items) == 0 {
		err = errEmpty
	}
	return items, err
}

func (q *query) parse(text string) error {
	return patheval.Suppress(q.out.ParseText(q.Env.Context, borrowed(text), q.field.Typmod))
}

func (q *query) exists() error {
	switch found, err := q.Exists(q.path, q.document); {
	case err != nil:
		return err
	case !q.field.Type.Is(types.Int4):
		return q.convert(jsonb.Bool(found))
	case found:
		return q.parse("1")
	}
	return q.parse("0")
}

func (q *query) value() error {
	errNotScalar := func(code pgerr.Code) error {
		return patheval.Suppress(pgerr.New(code, "JSON path expression %s must return single scalar item", q.place("for", "in JSON_VALUE")))
	}
	switch items, err := q.items(); {
	case err != nil:
		return err
	case len(items) > 1:
		return errNotScalar(pgerr.MoreThanOneSQLJSONItem)
	case !items[0].Value.Kind().IsScalar():
		return errNotScalar(pgerr.SQLJSONScalarRequired)
	case items[0].Value == jsonb.Null:
		return nil
	case isDocument(q.field.Type):
		return q.convert(items[0].Value)
	default:
		return q.parse(items[0].SQLText(q.Env.Context))
	}
}

func (q *query) query() error {
	items, err := q.items()
	if err != nil {
		return err
	}
	result := items[0].Value
	switch {
	case len(items) > 1 && !q.has(WrapSeveral):
		return patheval.Suppress(pgerr.New(pgerr.MoreThanOneSQLJSONItem,
			"JSON path expression %s must return single item when no wrapper is requested", q.place("for", "in JSON_QUERY")).
			WithHint("Use the WITH WRAPPER clause to wrap SQL/JSON items into an array."))
	case len(items) > 1 || q.has(WrapOne):
		if result, err = arrayOfItems(items); err != nil {
			return err
		}
	case q.has(OmitQuotes):
		return q.parse(result.Text())
	}
	return q.convert(result)
}

// convert fills an array or row from the parts of v. Any other type reads its JSON text.
func (q *query) convert(v jsonb.Value) error {
	switch t := q.field.Type; {
	case t.Is(types.JSONB):
		types.Append(q.out, v)
		return nil
	case !isStructured(t):
		return q.parse(string(v.AppendText(nil)))
	}
	return patheval.Suppress(decoder[jsonb.Value]{q.Env.Context}.structure(q.out, q.field, v, nil))
}
