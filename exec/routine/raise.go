package routine

import (
	"cmp"
	_ "embed"
	"slices"
	"strings"
	"sync"

	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/internal/raw"
)

// conditions has a line for each of PostgreSQL's condition names, with its SQLSTATE.
//
//go:embed conditions.txt
var conditions string

// conditionsByName has the codes of each condition; a few names have two.
var conditionsByName = sync.OnceValue(func() map[string][]pgerr.Code {
	byName := map[string][]pgerr.Code{}
	for line := range strings.Lines(conditions) {
		name, code, _ := strings.Cut(strings.TrimSpace(line), " ")
		byName[name] = append(byName[name], pgerr.Code(code))
	}
	return byName
})

func conditionCodes(condition string) ([]pgerr.Code, error) {
	if codes := conditionsByName()[condition]; codes != nil {
		return codes, nil
	}
	return nil, pgerr.New(pgerr.UndefinedObject, `unrecognized exception condition "%s"`, condition)
}

func isSQLState(code string) bool {
	return len(code) == 5 && strings.Trim(code, "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ") == ""
}

func (p *parser) sqlState() pgerr.Code {
	code := p.stringConstant()
	if !isSQLState(code) {
		p.position--
		panic(p.syntaxError("invalid SQLSTATE code"))
	}
	return pgerr.Code(code)
}

// errorField is a field of an error, with its names in RAISE ... USING and GET STACKED DIAGNOSTICS.
type errorField struct {
	option, item string
	of           func(*pgerr.Error) *string
}

var errorFields = []errorField{
	{"errcode", "returned_sqlstate", func(e *pgerr.Error) *string { return (*string)(&e.Code) }},
	{"message", "message_text", func(e *pgerr.Error) *string { return &e.Message }},
	{"detail", "pg_exception_detail", func(e *pgerr.Error) *string { return &e.Detail }},
	{"hint", "pg_exception_hint", func(e *pgerr.Error) *string { return &e.Hint }},
	{"column", "column_name", func(e *pgerr.Error) *string { return &e.Column }},
	{"constraint", "constraint_name", func(e *pgerr.Error) *string { return &e.Constraint }},
	{"datatype", "pg_datatype_name", func(e *pgerr.Error) *string { return &e.DataType }},
	{"table", "table_name", func(e *pgerr.Error) *string { return &e.Table }},
	{"schema", "schema_name", func(e *pgerr.Error) *string { return &e.Schema }},
	{"", "pg_exception_context", func(e *pgerr.Error) *string { return &e.Where }},
}

// raise is a RAISE statement.
type raise struct {
	severity  string // empty for an exception
	condition string // as written
	pieces    []string
	arguments []*query // one between each two pieces of the format
	options   []raiseOption
}

type raiseOption struct {
	errorField
	value *query
}

func (p *parser) raise() step {
	if p.at(";") {
		return func(f *frame) error {
			if f.caught == nil {
				return pgerr.New(pgerr.StackedDiagnosticsAccessedWithoutActiveHandler, "RAISE without parameters cannot be used outside an exception handler")
			}
			return f.caught
		}
	}
	var r raise
	if !p.accept("exception") && p.at("debug", "log", "info", "notice", "warning") {
		r.severity, p.acts = strings.ToUpper(p.name()), true
	}
	switch {
	case p.peek().IsString:
		p.format(&r)
	case p.accept("sqlstate"):
		r.condition = string(p.sqlState())
	case !p.at("using"):
		r.condition = p.name()
		must(conditionCodes(r.condition))
	}
	for more := p.accept("using"); more; more = p.accept(",") {
		i := slices.IndexFunc(errorFields, func(field errorField) bool { return field.option != "" && p.at(field.option) })
		if i < 0 {
			panic(p.syntaxError("unrecognized RAISE statement option"))
		}
		if p.position++; !p.accept(":=") {
			p.expect("=")
		}
		r.options = append(r.options, raiseOption{errorFields[i], p.expression(",", ";")})
	}
	return r.run
}

func (p *parser) format(r *raise) {
	r.pieces = []string{""}
	for i, run := range strings.Split(p.stringConstant(), "%%") {
		pieces := strings.Split(run, "%")
		r.pieces[len(r.pieces)-1] += "%"[:min(i, 1)] + pieces[0]
		r.pieces = append(r.pieces, pieces[1:]...)
	}
	if p.accept(",") {
		r.arguments = p.expressions("using", ";")
	}
	if wanted := len(r.pieces) - 1; len(r.arguments) > wanted {
		panic(pgerr.New(pgerr.SyntaxError, "too many parameters specified for RAISE"))
	} else if len(r.arguments) < wanted {
		panic(pgerr.New(pgerr.SyntaxError, "too few parameters specified for RAISE"))
	}
}

var defaultCodes = map[string]pgerr.Code{"": pgerr.RaiseException, "WARNING": pgerr.GenericWarning}

func (r *raise) run(f *frame) (err error) {
	if r.severity != "" && r.options == nil && !f.host.Env().Session.Wants(r.severity) {
		for i := 0; i < len(r.arguments) && err == nil; i++ { // which may fail, or act
			_, err = r.arguments[i].value(f)
		}
		return err
	}
	e := &pgerr.Error{Severity: r.severity, Code: pgerr.Code(r.condition)}
	if err := r.fill(f, e); err != nil {
		return err
	}
	condition := string(e.Code)
	switch {
	case condition == "":
		e.Code = cmp.Or(defaultCodes[r.severity], pgerr.SuccessfulCompletion)
	case !isSQLState(condition):
		codes, err := conditionCodes(condition)
		if err != nil {
			return err
		}
		e.Code = codes[0]
	}
	if r.pieces == nil {
		e.Message = cmp.Or(e.Message, condition, string(e.Code))
	}
	if r.severity == "" {
		return e
	}
	e.Where = f.context()
	f.host.Env().Session.Notify(e)
	return nil
}

// usualMessage is room for most messages.
const usualMessage = 64

// fill sets the message and the fields of the options.
func (r *raise) fill(f *frame, e *pgerr.Error) error {
	message := make([]byte, 0, usualMessage)
	for i, piece := range r.pieces {
		if message = append(message, piece...); i == len(r.arguments) {
			break
		}
		switch value, err := r.arguments[i].value(f); {
		case err != nil:
			return err
		case value.IsNull(0):
			message = append(message, "<NULL>"...)
		default:
			message = value.FormatText(f.host.Env().Context, message, 0)
		}
	}
	e.Message = raw.String(message)
	for _, option := range r.options {
		text, valid, err := option.value.text(f)
		switch field := option.of(e); {
		case err != nil:
			return err
		case !valid:
			return pgerr.New(pgerr.NullValueNotAllowed, "RAISE statement option cannot be null")
		case *field != "":
			return pgerr.New(pgerr.SyntaxError, "RAISE option already specified: %s", strings.ToUpper(option.option))
		default:
			*field = text
		}
	}
	return nil
}
