package routine

import (
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/internal/types"
	"github.com/pgflat/pgflat/sql/parse"
)

func (p *parser) block(label string) step {
	defer p.enter(label, false)()
	own := p.scope
	var declarations []step
	if p.at("declare") {
		for !p.at("begin") {
			if !p.accept("declare") {
				declarations = append(declarations, p.declaration())
				p.expect(";")
			}
		}
	}
	p.expect("begin")
	body := p.statements("exception", "end")
	if p.accept("exception") {
		body = p.handlers(body)
	}
	p.expect("end")
	p.endLabel(label)
	return func(f *frame) error {
		for _, declare := range declarations {
			if err := declare(f); err != nil {
				return err
			}
		}
		err := body(f)
		if j := jumpOf(err); j != nil && j.target == own {
			return nil
		}
		return err
	}
}

func (p *parser) declaration() step {
	at := place{p.currentLine(), "during statement block local variable initialization"}
	if _, repeated := p.scope.own(p.peek().Name); repeated {
		panic(p.syntaxError("duplicate declaration"))
	}
	v := variable{name: p.name()}
	switch {
	case p.accept("alias", "for"):
		p.scope.add(v.name, p.variable())
		return func(*frame) error { return nil }
	case p.at("cursor", "scroll", "no"):
		v.cursor = p.boundCursor()
		slot := p.declare(v.name)
		p.variables[slot] = v
		return func(f *frame) error {
			f.types[slot].Type = types.RefCursor.Type
			f.setNull(slot, types.RefCursor.Type)
			return nil
		}
	}
	v.constant = p.accept("constant")
	resolve := p.dataType(":=", "=", "default", "not", "collate", ";")
	if p.at("collate") {
		panic(pgerr.Unsupported("COLLATE on a variable"))
	}
	v.notNull = p.accept("not", "null")
	var initial *query
	if p.accept(":=") || p.accept("=") || p.accept("default") {
		initial = p.expression(";")
		visible := *p.scope // without the variable itself, which may hide another
		initial.scope = &visible
	} else if v.notNull {
		panic(pgerr.New(pgerr.NullValueNotAllowed, `variable "%s" must have a default value, since it's declared NOT NULL`, v.name))
	}
	slot := p.declare(v.name)
	p.variables[slot] = v
	initialize := assigning(target{slot: slot}, initial)
	return func(f *frame) (err error) {
		f.at = &at
		if f.types[slot], err = resolve(f); err != nil {
			return err
		}
		if initial != nil {
			return initialize(f)
		}
		if t := f.types[slot].Type; t.Base != nil { // a domain may refuse NULL
			return f.assign(target{slot: slot}, t.Underlying().Null())
		}
		f.setNull(slot, f.types[slot].Type)
		return nil
	}
}

// typeSource finds the type of a variable.
type typeSource func(*frame) (types.Field, error)

func (p *parser) dataType(stops ...string) typeSource {
	start := p.position
	text := p.span(append(stops, "%")...)
	end := p.position
	var source typeSource
	switch {
	case p.accept("%", "type"):
		p.position = start
		source = p.typeOfPath(end)
		p.position = end + 2
	case p.accept("%", "rowtype"), !p.at("%"):
		source = namedType(must(parse.TypeName(text)))
	default:
		panic(p.unexpected())
	}
	if !p.accept("[", "]") {
		return source
	}
	return func(f *frame) (types.Field, error) {
		field, err := source(f)
		if err == nil && field.Type.Array != nil {
			field.Type = field.Type.Array
		}
		return field, err
	}
}

func namedType(name *pg.TypeName) typeSource {
	var field types.Field
	epoch := 0
	return func(f *frame) (_ types.Field, err error) {
		if epoch != f.now() {
			if field, err = f.host.Type(name); err != nil {
				epoch = 0
				return field, err
			}
			epoch = f.epoch
		}
		return field, nil
	}
}

// typeOfPath parses the variable or table column before %TYPE, which is token end.
func (p *parser) typeOfPath(end int) typeSource {
	var whole typeSource
	switch slot, tokens := p.lookUp(); {
	case tokens > 0:
		whole = func(f *frame) (types.Field, error) { return f.types[slot], nil }
		if p.position+tokens == end {
			return whole
		}
	case end-p.position < 3:
		panic(pgerr.New(pgerr.UndefinedObject, `variable "%s" does not exist`, p.peek().Text))
	default:
		whole = namedType(must(parse.TypeName(p.text[p.peek().Start:p.tokens[end-2].Start])))
	}
	column := p.tokens[end-1].Name
	return func(f *frame) (types.Field, error) {
		row, err := whole(f)
		if err != nil {
			return row, err
		}
		if i := slices.IndexFunc(row.Type.Fields, func(field types.Field) bool { return field.Name == column }); i >= 0 {
			return row.Type.Fields[i], nil
		}
		return row, pgerr.New(pgerr.UndefinedColumn, `column "%s" of relation "%s" does not exist`, column, row.Type.Name)
	}
}

// handler is one WHEN of an EXCEPTION clause. The empty code stands for OTHERS.
type handler struct {
	codes []pgerr.Code
	body  step
}

func (h handler) catches(raised pgerr.Code) bool {
	return slices.ContainsFunc(h.codes, func(code pgerr.Code) bool {
		if code == "" {
			return raised != pgerr.QueryCanceled && raised != pgerr.AssertFailure
		}
		return code == raised || strings.HasSuffix(string(code), "000") && code[:2] == raised[:2]
	})
}

// handlers parses what follows EXCEPTION, and returns body under its protection.
func (p *parser) handlers(body step) step {
	defer p.enter("", false)()
	state, message := p.declare("sqlstate"), p.declare("sqlerrm")
	var handlers []handler
	for p.expect("when"); ; {
		var h handler
		for more := true; more; more = p.accept("or") {
			h.codes = append(h.codes, p.handledCodes()...)
		}
		p.expect("then")
		h.body = p.statements("when", "end")
		if handlers = append(handlers, h); !p.accept("when") {
			break
		}
	}
	return func(f *frame) error {
		var leaving error
		err := f.host.Try(func() error {
			err := body(f)
			if jumpOf(err) != nil {
				leaving, err = err, nil
			}
			return err
		})
		if err == nil {
			return leaving
		}
		f.unsettle()
		raised := within(err, f.context())
		i := slices.IndexFunc(handlers, func(h handler) bool { return h.catches(raised.Code) })
		if i < 0 || f.host.Env().Interrupted() != nil {
			return err
		}
		defer func(outer *pgerr.Error) { f.caught = outer }(f.caught)
		f.caught = raised
		define(f, state, types.Text, string(raised.Code))
		define(f, message, types.Text, raised.Message)
		return handlers[i].body(f)
	}
}

func (p *parser) handledCodes() []pgerr.Code {
	switch {
	case p.accept("others"):
		return []pgerr.Code{""}
	case p.accept("sqlstate"):
		return []pgerr.Code{p.sqlState()}
	}
	return must(conditionCodes(p.name()))
}
