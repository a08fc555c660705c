package routine

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/internal/types"
	"github.com/pgflat/pgflat/sql/bind"
	"github.com/pgflat/pgflat/sql/parse"
)

// parser reads PL/pgSQL. An error travels as a panic of *pgerr.Error, as in the binder.
type parser struct {
	*Program
	commits  int // counts the statements so far that may end the transaction
	exits    int // and those that may end a loop
	text     string
	tokens   []parse.Token
	position int
	scope    *scope
	depth    int

	line, counted int // the line on which offset counted lies
}

func (program *Program) parsePLpgSQL(params *scope) (err error) {
	p := &parser{Program: program, text: program.function.Body, scope: params, line: 1}
	defer func() {
		if e, ok := recover().(*pgerr.Error); ok {
			e.Position, err = 0, e
		} else if p.body == nil {
			panic("routine: the parser failed without an error")
		}
	}()
	p.tokens = must(parse.Tokens(p.text))
	p.found = p.declare("found")
	if p.function.Routine.Result.Is(types.Trigger) {
		p.declareTriggerVariables()
	}
	p.options()
	block := p.block(p.label())
	if p.accept(";"); p.position < len(p.tokens) {
		panic(p.unexpected())
	}
	p.body = func(f *frame) error {
		f.types[f.found].Type = types.Bool.Type
		f.setFound(false)
		if err := block(f); err != nil {
			return err
		}
		return f.fallOff()
	}
	return nil
}

func must[T any](v T, err error) T {
	if err != nil {
		panic(pgerr.From(err))
	}
	return v
}

func (p *parser) options() {
	conflicts := map[string]bind.Conflict{"error": bind.Ambiguous, "use_variable": bind.UseVariable, "use_column": bind.UseColumn}
	for p.accept("#") {
		if !p.accept("variable_conflict") {
			panic(pgerr.Unsupported("#" + p.peek().Text))
		}
		conflict, ok := conflicts[p.peek().Name]
		if !ok {
			panic(p.unexpected())
		}
		p.conflict, p.position = conflict, p.position+1
	}
}

func (p *parser) peek() parse.Token { return p.ahead(0) }

func (p *parser) ahead(n int) parse.Token {
	if p.position+n < len(p.tokens) {
		return p.tokens[p.position+n]
	}
	return parse.Token{Start: len(p.text)}
}

// accept takes the given tokens if they are all next.
func (p *parser) accept(texts ...string) bool {
	for i, text := range texts {
		if !p.ahead(i).Is(text) {
			return false
		}
	}
	p.position += len(texts)
	return true
}

func (p *parser) expect(texts ...string) {
	for _, text := range texts {
		if !p.accept(text) {
			panic(p.unexpected())
		}
	}
}

func (p *parser) at(texts ...string) bool { return slices.ContainsFunc(texts, p.peek().Is) }

func (p *parser) unexpected() *pgerr.Error { return p.syntaxError("syntax error") }

func (p *parser) syntaxError(message string) *pgerr.Error {
	if p.position >= len(p.tokens) {
		return pgerr.New(pgerr.SyntaxError, "%s at end of input", message)
	}
	return pgerr.New(pgerr.SyntaxError, `%s at or near "%s"`, message, p.peek().Text)
}

func (p *parser) name() string {
	name := p.peek().Name
	if name == "" {
		panic(p.unexpected())
	}
	p.position++
	return name
}

func (p *parser) stringConstant() string {
	if !p.peek().IsString {
		panic(p.unexpected())
	}
	p.position++
	return p.sql("SELECT ", p.ahead(-1).Text, "").node.GetSelectStmt().TargetList[0].GetResTarget().Val.GetAConst().GetSval().GetSval()
}

func (p *parser) currentLine() int {
	if start := p.peek().Start; start > p.counted {
		p.line, p.counted = p.line+strings.Count(p.text[p.counted:start], "\n"), start
	}
	return p.line
}

// span returns the text up to a semicolon or one of stops outside brackets, which stays next.
func (p *parser) span(stops ...string) string {
	first, depth := p.position, 0
	for ; depth > 0 || !p.at(stops...); p.position++ {
		switch {
		case p.position == len(p.tokens), p.at(";"), depth == 0 && p.at(")", "]"):
			panic(p.unexpected())
		case p.at("(", "["):
			depth++
		case p.at(")", "]"):
			depth--
		}
	}
	if p.position == first {
		return ""
	}
	return p.text[p.tokens[first].Start:p.ahead(-1).End()]
}

// sql parses prefix + text as one statement, which errors call by kind.
func (p *parser) sql(prefix, text, kind string) *query {
	statements := must(parse.Shared(prefix + text))
	if len(statements) != 1 {
		panic(p.unexpected())
	}
	q := &query{number: len(p.fragments), node: statements[0].Node, context: fmt.Sprintf(`%s "%s"`, kind, text), scope: p.scope}
	p.fragments = append(p.fragments, q)
	return q
}

func (p *parser) expression(stops ...string) *query { return p.expressionOf(p.span(stops...)) }

func (p *parser) expressionOf(text string) *query {
	if text == "" {
		panic(p.syntaxError("missing expression"))
	}
	return p.sql("SELECT ", text, "PL/pgSQL expression")
}

// expressions parses a list that is separated by commas.
func (p *parser) expressions(stops ...string) (list []*query) {
	for more := true; more; more = p.accept(",") {
		list = append(list, p.expression(append(stops, ",")...))
	}
	return list
}

func (p *parser) declare(name string) (slot int) {
	p.variables = append(p.variables, variable{name: name})
	p.scope.add(name, len(p.variables)-1)
	return len(p.variables) - 1
}

// enter starts a scope, and returns the function that ends it.
func (p *parser) enter(label string, isLoop bool) (leave func()) {
	p.scope = &scope{parent: p.scope, label: label, isLoop: isLoop}
	return func() { p.scope = p.scope.parent }
}

// lookUp returns the variable whose name is next, and how many tokens that takes.
func (p *parser) lookUp() (slot, tokens int) {
	if digits, isNumbered := strings.CutPrefix(p.peek().Text, "$"); isNumbered {
		n, _ := strconv.Atoi(digits)
		if slot, ok := p.scope.numberedSlot(n); ok {
			return slot, 1
		}
	}
	if p.peek().Name == "" {
		return 0, 0
	}
	path := []string{p.peek().Name}
	if p.ahead(1).Is(".") {
		path = append(path, p.ahead(2).Name)
	}
	slot, parts := p.scope.find(path)
	return slot, max(0, 2*parts-1)
}

// variable parses the name of a variable that is to be assigned.
func (p *parser) variable() (slot int) {
	slot, tokens := p.lookUp()
	switch {
	case tokens == 0 && p.peek().Name == "":
		panic(p.unexpected())
	case tokens == 0:
		panic(pgerr.New(pgerr.SyntaxError, `"%s" is not a known variable`, p.peek().Name))
	case p.variables[slot].constant:
		panic(pgerr.New(pgerr.ErrorInAssignment, `variable "%s" is declared CONSTANT`, p.variables[slot].name))
	}
	p.position += tokens
	return slot
}

func (p *parser) target() target {
	t := target{slot: p.variable()}
	if p.accept(".") {
		t.field = &fieldName{name: p.name()}
	}
	return t
}

func (p *parser) targets() (list []target) {
	for more := true; more; more = p.accept(",") {
		list = append(list, p.target())
	}
	return list
}
