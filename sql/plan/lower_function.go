package plan

import (
	"slices"

	"github.com/pgflat/pgflat/internal/expr"
	"github.com/pgflat/pgflat/internal/lists"
	"github.com/pgflat/pgflat/internal/types"
)

// functions lowers the functions of one item of FROM.
func (p *lowering) functions(s *expr.Functions) Node {
	calls := lists.Map(s.Calls, func(call expr.FunctionRows) expr.FunctionRows {
		return expr.FunctionRows{Expr: p.lower(call.Expr), Expand: call.Expand}
	})
	if len(calls) == 1 && !s.Ordinality {
		if node := p.inlineCall(&s.Relation, calls[0].Expr); node != nil {
			return node
		}
		if e := calls[0].Expr; !calls[0].Expand && len(s.Columns) == 1 && !expr.ReturnsSet(e) && isRepeatable(e) && (varSet{}).covers(e) {
			value := &Project{Header: p.defineAll(&s.Relation), Input: p.oneRow(), Exprs: []*expr.Expr{e}}
			p.unread = append(p.unread, value)
			return value
		}
	}
	return &Expand{Header: p.defineAll(&s.Relation), Input: p.oneRow(), Calls: calls, Ordinality: s.Ordinality}
}

// noteRead notes that the query uses a variable.
func (p *lowering) noteRead(v *expr.Expr) {
	if i := slices.IndexFunc(p.unread, func(value *Project) bool { return value != nil && value.Columns[0] == v }); i >= 0 {
		p.unread[i] = nil
	}
}

// callUnread has the unread functions from first on called all the same, as they may fail.
func (p *lowering) callUnread(first int) {
	for _, value := range p.unread[first:] {
		if value != nil && !isPlain(value.Exprs[0]) {
			call := &Expand{Header: Header{Columns: []*expr.Expr{newVarFor(value.Exprs[0])}}, Input: value.Input, Calls: []expr.FunctionRows{{Expr: value.Exprs[0]}}}
			value.Input, value.Exprs = p.sized(call), call.Columns
		}
	}
	p.unread = p.unread[:first]
}

// inlineCall returns the query of a set-returning SQL function in place of its call, or nil. A call in a
// policy stays, as its query may read the policy's own table.
func (p *lowering) inlineCall(r *expr.Relation, call *expr.Expr) Node {
	if !expr.ReturnsSet(call) || call.Func.OID == 0 || len(p.applied) > 0 || slices.Contains(p.inlining, call.Func.OID) ||
		p.isVolatile(call) || hasSubplan(call) {
		return nil
	}
	body, err := p.Body(call)
	if err != nil {
		p.fail(err)
	}
	if body == nil || !slices.EqualFunc(body.Outputs, r.Columns, conforms) {
		return nil
	}
	defer p.readingAs(p.User)() // also within a view
	arguments, inlining := p.arguments, p.inlining
	defer func() { p.arguments, p.inlining = arguments, inlining }()
	p.arguments, p.inlining = call.Args, append(inlining, call.Func.OID)
	return p.inline(r, p.query(body))
}

// conforms reports whether an output can stand for a column without a conversion.
func conforms(output expr.Output, column *expr.Expr) bool {
	return output.Expr.Type.Is(column.Type) && !column.Type.Is(types.Record) &&
		(column.Typmod == types.NoTypmod || column.Typmod == output.Expr.Typmod)
}
