package plan

import (
	"cmp"
	"slices"

	"github.com/pgflat/pgflat/internal/acl"
	"github.com/pgflat/pgflat/internal/expr"
	"github.com/pgflat/pgflat/internal/lists"
	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/internal/tree"
	"github.com/pgflat/pgflat/internal/types"
	"github.com/pgflat/pgflat/sql/access"
	"github.com/pgflat/pgflat/storage/catalog"
)

// Security says to whom a plan applies row-level security.
type Security struct {
	// User is nil for the system's own queries, which see every row.
	User *acl.User
	// Refuses makes it an error that any policy applies.
	Refuses bool
}

// checkCall fails the plan if the user may not call a built-in. routine may be nil.
func (p *lowering) checkCall(routine *expr.Routine) {
	if err := access.CheckBuiltin(p.User, p.Catalog, routine); err != nil {
		p.fail(err)
	}
}

// subject is a user on a table whose policies bind that user.
type subject struct {
	table *catalog.Table
	user  *acl.User
}

// subjectOf returns nil if no policy counts. via is the view through which the table is reached, or 0.
func (p *lowering) subjectOf(table *catalog.Table, via types.OID) *subject {
	if !table.Security.Enabled {
		return nil
	}
	user := p.reader
	if via != 0 {
		user = p.Catalog.ByOID(via).(*catalog.View).Actor(p.User)
	}
	if !table.Restricts(user) {
		return nil
	}
	if p.Refuses {
		e := pgerr.New(pgerr.InsufficientPrivilege, `query would be affected by row-level security policy for table "%s"`, table.Name.Name)
		if user.Inherits(table.Owner) {
			e.Hint = "To disable the policy for the table's owner, use ALTER TABLE NO FORCE ROW LEVEL SECURITY."
		}
		p.fail(e)
	}
	return &subject{table, user}
}

// readingAs has tables read as a user until restore is called.
func (p *lowering) readingAs(user *acl.User) (restore func()) {
	outer := p.reader
	p.reader = user
	return func() { p.reader = outer }
}

func (p *lowering) view(r *expr.Relation, view *catalog.View) Node {
	defer p.readingAs(view.Actor(p.User))()
	node := p.inline(r, p.nested(view.Definition()))
	if view.IsBarrier() {
		return p.barrier(node)
	}
	return node
}

// demand is a bound condition that a row must meet. That of a restrictive policy has its name.
type demand struct {
	policy    string
	condition *expr.Expr
}

// demands returns what the policies for each of commands ask of a row: first that any permissive one
// admits it, then that each restrictive one does. It leaves out what it has asked already.
func (s *subject) demands(commands []catalog.Command, isNew bool) (all []demand) {
	for _, command := range commands {
		var permissive []*expr.Expr
		demands := []demand{{condition: expr.NewBool(false)}}
		for _, policy := range s.table.PoliciesFor(s.user, command) {
			condition := policy.Using
			if isNew && command != catalog.ForSelect {
				condition = cmp.Or(policy.Check, policy.Using)
			}
			switch {
			case condition == nil:
			case policy.Restrictive:
				demands = append(demands, demand{policy.Name, condition})
			default:
				permissive = slices.Insert(permissive, 0, condition) // PostgreSQL's order, which shows if one fails
			}
		}
		if permissive == nil {
			return append(all, demands[0])
		}
		demands[0].condition = rebuilt(expr.New(expr.Or, types.Bool.Type), permissive)
		all = append(all, slices.DeleteFunc(demands, func(d demand) bool {
			return slices.ContainsFunc(all, func(asked demand) bool { return asked.condition.Equal(d.condition) })
		})...)
	}
	return all
}

// on returns a condition of the policies in terms of a row that starts with the table's columns.
func (s *subject) on(row []*expr.Expr, condition *expr.Expr) *expr.Expr {
	values := substitute(s.table.Vars(), row)
	for _, policy := range s.table.Security.Policies {
		values[policy.Row.ID] = expr.New(expr.RowOf, s.table.RowType, row[:len(s.table.Columns)]...)
	}
	return tree.Substituted(condition, values)
}

// applying calls lower, which lowers a condition of the subject's policies, unless that would never end.
func (p *lowering) applying(s *subject, condition *expr.Expr, lower func()) {
	if condition.Contains(func(e *expr.Expr) bool { return e.Kind == expr.Subquery }) {
		if slices.Contains(p.applied, s.table) {
			p.fail(pgerr.New(pgerr.InvalidObjectDefinition, `infinite recursion detected in policy for relation "%s"`, s.table.Name.Name))
			return
		}
		p.applied = append(p.applied, s.table)
		defer func() { p.applied = p.applied[:len(p.applied)-1] }()
	}
	if err := access.CheckSubqueries(p.User, s.user, p.Catalog, condition); err != nil {
		p.fail(err)
	}
	if p.err == nil {
		defer p.readingAs(s.user)()
		lower()
	}
}

// admits returns the condition under which each of commands may use a row.
func (s *subject) admits(row []*expr.Expr, commands ...catalog.Command) *expr.Expr {
	restrictive, permissive := partition(s.demands(commands, false), func(d demand) bool { return d.policy != "" })
	return s.on(row, expr.Conjoin(lists.Map(append(restrictive, permissive...), func(d demand) *expr.Expr { return d.condition })...))
}

// admitted returns the rows of n, which start with the table's columns, that each of commands may use.
func (p *lowering) admitted(n Node, s *subject, commands ...catalog.Command) Node {
	all := s.admits(n.Info().Columns, commands...)
	p.applying(s, all, func() { n = p.where(n, all) })
	return n
}

var writeCommands = map[expr.WriteKind]catalog.Command{expr.Insert: catalog.ForInsert, expr.Update: catalog.ForUpdate, expr.Delete: catalog.ForDelete}

// commandsOf returns the commands whose policies concern one kind of write, which may also read its rows.
func commandsOf(kind expr.WriteKind, reads bool) (commands []catalog.Command) {
	if kind != expr.Merge {
		commands = append(commands, writeCommands[kind])
	}
	if reads {
		commands = append(commands, catalog.ForSelect)
	}
	return commands
}

// visible returns the rows of a table that the statement may see.
func (p *lowering) visible(s *expr.Table, scan *Scan) Node {
	node, commands := p.sized(scan), []catalog.Command{catalog.ForSelect}
	if write := p.targets[s]; write != nil {
		commands = commandsOf(write.Kind, write.reads)
	}
	if subject := p.subjectOf(scan.Table, s.Via); subject != nil && commands != nil {
		barrier := p.barrier(p.admitted(node, subject, commands...))
		barrier.onLock = func() { barrier.Input = p.admitted(barrier.Input, subject, catalog.ForUpdate) }
		node = barrier
	}
	for _, condition := range slices.Backward(s.Barriers) {
		node = p.barrier(p.where(node, condition))
	}
	return node
}

// required returns an expression that is true, or fails if a row does not meet the demands of commands.
// message has a verb for the policy's name and one for the table's.
func (p *lowering) required(s *subject, commands []catalog.Command, isNew bool, row []*expr.Expr, message string) *expr.Expr {
	var checks []*expr.Expr
	for _, d := range s.demands(commands, isNew) {
		if d.policy != "" {
			d.policy = ` "` + d.policy + `"`
		}
		p.applying(s, d.condition, func() {
			holds := expr.NewIsTrue(p.lower(s.on(row, d.condition)))
			check := expr.New(expr.Require, types.Bool.Type, expr.NewBool(true), holds)
			check.Failure = pgerr.New(pgerr.InsufficientPrivilege, message, d.policy, s.table.Name.Name)
			checks = append(checks, check)
		})
	}
	return expr.Conjoin(checks...)
}

// Admission is what row-level security asks of the rows that a Write stores.
type Admission struct {
	Row []*expr.Expr // the table's columns
	// Tests has, for Insert and Update, an expression on Row that fails if a row is not to be stored.
	Tests map[expr.WriteKind]*expr.Expr
}

// secure applies policies to the new rows of a write, and to those that its actions meet.
func (p *lowering) secure(n *Write, s *expr.Write) {
	subject := p.subjectOf(n.Table, s.Via)
	if subject == nil {
		return
	}
	if _, copies := s.Input.(*expr.Stream); copies {
		p.fail(pgerr.New(pgerr.FeatureNotSupported, "COPY FROM not supported with row-level security").WithHint("Use INSERT statements instead."))
	}
	n.Admission = &Admission{Row: lists.Map(n.Table.Vars(), newVarFor), Tests: map[expr.WriteKind]*expr.Expr{}}
	admit := func(kind expr.WriteKind, reads bool) {
		if kind == expr.Insert || kind == expr.Update {
			n.Admission.Tests[kind] = p.required(subject, commandsOf(kind, reads), true, n.Admission.Row,
				`new row violates row-level security policy%s for table "%s"`)
		}
	}
	if s.Kind == expr.Merge && s.Reads { // a row that another transaction hides meanwhile no longer matches
		seen := subject.admits(n.Target.Columns, catalog.ForSelect)
		p.applying(subject, seen, func() {
			n.Choice.On = expr.New(expr.Case, types.Bool.Type, p.lower(seen), n.Choice.On, expr.NewBool(false))
		})
	}
	admit(s.Kind, s.Reads)
	for i, action := range s.Actions {
		admit(action.Kind, s.Reads && (action.Kind == expr.Update || s.Returns))
		if action.Kind == expr.Update || action.Kind == expr.Delete {
			p.secureAction(n, subject, n.Choice.Actions[i])
		}
	}
}

// secureAction makes an action fail for a target row that it may not change.
func (p *lowering) secureAction(n *Write, s *subject, action *expr.Action) {
	message, meetsHidden := `target row violates row-level security policy%s (USING expression) for table "%s"`, n.Kind == expr.Insert
	if meetsHidden {
		message = `new row violates row-level security policy%s (USING expression) for table "%s"`
	}
	check := p.required(s, commandsOf(action.Kind, meetsHidden), false, n.Target.Columns, message)
	switch {
	case action.When == nil || p.err != nil:
		action.When = check
	case meetsHidden && !onlyCompares(action.When):
		action.When = expr.Conjoin(check, action.When)
	default:
		action.When = expr.New(expr.Case, types.Bool.Type, action.When, check, expr.NewBool(false))
	}
}
