package routine

import (
	"slices"
	"strings"

	"github.com/pgflat/pgflat/internal/limit"
	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/internal/types"
)

// statements parses statements up to one of stops, which stays next.
func (p *parser) statements(stops ...string) step {
	if p.depth++; p.depth > limit.SQLDepth.Get() {
		panic(pgerr.TooDeep())
	}
	var steps []step
	var places []place
	for !p.at(stops...) {
		line := p.currentLine()
		what, run := p.statement()
		p.expect(";")
		p.acts = p.acts || slices.Contains([]string{"COMMIT", "ROLLBACK", "OPEN", "FETCH", "MOVE", "CLOSE"}, what)
		steps, places = append(steps, run), append(places, place{line, "at " + what})
	}
	p.depth--
	return func(f *frame) error {
		for i, run := range steps {
			f.at = &places[i]
			if err := run(f); err != nil {
				return err
			}
		}
		return nil
	}
}

// statement parses one statement up to its semicolon, and says what errors call it.
func (p *parser) statement() (what string, run step) {
	label := p.label()
	switch {
	case p.at("declare", "begin"):
		return "statement block", p.block(label)
	case p.at("loop", "while", "for", "foreach"):
		return p.loop(label)
	case label != "":
		panic(p.unexpected())
	case p.atAssignment():
		return "assignment", p.assignment()
	}
	what = strings.ToUpper(p.peek().Text)
	p.position++
	switch what {
	case "IF":
		return what, p.conditional()
	case "CASE":
		return what, p.choice()
	case "EXIT", "CONTINUE":
		return what, p.jump(what)
	case "RETURN":
		return p.result()
	case "RAISE":
		return what, p.raise()
	case "ASSERT":
		return what, p.assert()
	case "GET":
		return "GET DIAGNOSTICS", p.diagnostics()
	case "PERFORM":
		return what, p.perform()
	case "EXECUTE":
		return what, p.execute()
	case "COMMIT", "ROLLBACK":
		return what, p.endTransaction(what == "COMMIT")
	case "NULL":
		return what, func(*frame) error { return nil }
	case "OPEN":
		return what, p.open()
	case "FETCH", "MOVE":
		return what, p.fetch(what == "MOVE")
	case "CLOSE":
		return what, p.close()
	}
	p.position--
	return "SQL statement", p.embedded()
}

func (p *parser) atAssignment() bool {
	after := p.ahead(1)
	return after.Is(":=") || after.Is("=") || after.Is("[") || after.Is(".")
}

func (p *parser) label() (name string) {
	if p.accept("<<") {
		name = p.name()
		p.expect(">>")
	}
	return name
}

func (p *parser) endLabel(label string) {
	switch {
	case p.peek().Name == "":
	case label == "":
		panic(pgerr.New(pgerr.SyntaxError, `end label "%s" specified for unlabeled block`, p.name()))
	case p.peek().Name != label:
		panic(pgerr.New(pgerr.SyntaxError, `end label "%s" differs from block's label "%s"`, p.name(), label))
	default:
		p.position++
	}
}

// branch is statements that run if a condition holds, or if there is none.
type branch struct {
	condition *query
	body      step
}

//go:noinline
func firstOf(branches []branch) step {
	return func(f *frame) error {
		for _, b := range branches {
			holds, err := b.condition.holds(f)
			if err != nil {
				return err
			}
			if holds {
				return b.body(f)
			}
		}
		return nil
	}
}

func (p *parser) conditional() step {
	var branches []branch
	for more := true; more; more = p.accept("elsif") || p.accept("elseif") {
		condition := p.expression("then")
		p.expect("then")
		branches = append(branches, branch{condition, p.statements("elsif", "elseif", "else", "end")})
	}
	if p.accept("else") {
		branches = append(branches, branch{nil, p.statements("end")})
	}
	p.expect("end", "if")
	return firstOf(branches)
}

func (p *parser) choice() step {
	const subjectName = "case subject"
	defer p.enter("", false)()
	var subject *query
	if !p.at("when") {
		subject = p.expression("when")
	}
	slot := p.declare(subjectName)
	var branches []branch
	for p.accept("when") {
		condition := p.span("then")
		if p.expect("then"); subject != nil {
			condition = `"` + subjectName + `" IN (` + condition + ")"
		}
		branches = append(branches, branch{p.expressionOf(condition), p.statements("when", "else", "end")})
	}
	if p.accept("else") {
		branches = append(branches, branch{nil, p.statements("end")})
	}
	p.expect("end", "case")
	choose := firstOf(append(branches, branch{nil, func(*frame) error {
		return pgerr.New(pgerr.CaseNotFound, "case not found").WithHint("CASE statement is missing ELSE part.")
	}}))
	return func(f *frame) error {
		if subject != nil {
			value, err := subject.value(f)
			if err != nil {
				return err
			}
			f.set(slot, value, 0)
		}
		return choose(f)
	}
}

func (p *parser) assert() step {
	list := p.expressions(";")
	return func(f *frame) error {
		if checks, err := f.host.Env().Session.Setting("plpgsql.check_asserts"); checks == "off" || err != nil {
			return err
		}
		if holds, err := list[0].holds(f); holds || err != nil {
			return err
		}
		message := "assertion failed"
		if len(list) > 1 {
			text, valid, err := evaluate(f, list[1], types.Text)
			if err != nil {
				return err
			}
			if valid {
				message = text
			}
		}
		return pgerr.New(pgerr.AssertFailure, "%s", message)
	}
}

func (p *parser) endTransaction(commit bool) step {
	p.commits++
	chain := p.accept("and", "chain")
	p.accept("and", "no", "chain")
	return func(f *frame) error {
		f.unsettle()
		return f.host.EndTransaction(commit, chain)
	}
}
