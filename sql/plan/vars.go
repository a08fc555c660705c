package plan

import (
	"github.com/pgflat/pgflat/internal/expr"
)

// varSet is a set of variables.
type varSet map[expr.VarID]bool

func setOf(vars []*expr.Expr) varSet {
	s := make(varSet, len(vars))
	s.add(vars...)
	return s
}

func columnsOf(n Node) varSet { return setOf(n.Info().Columns) }

func (s varSet) add(vars ...*expr.Expr) {
	for _, v := range vars {
		s[v.ID] = true
	}
}

func (s varSet) remove(vars ...*expr.Expr) {
	for i := 0; i < len(vars) && len(s) > 0; i++ {
		delete(s, vars[i].ID)
	}
}

// has reports whether e is one of the variables.
func (s varSet) has(e *expr.Expr) bool { return e.Kind == expr.Var && s[e.ID] }

// addFree adds the variables that exprs use, and appends those that are new to list.
func (s varSet) addFree(list []*expr.Expr, exprs ...*expr.Expr) []*expr.Expr {
	for _, e := range exprs {
		e.FreeVars(func(v *expr.Expr) {
			if !s[v.ID] {
				s[v.ID], list = true, append(list, v)
			}
		})
	}
	return list
}

// usedBy reports whether e uses any of the variables.
func (s varSet) usedBy(e *expr.Expr) bool { return e.Contains(s.has) }

// covers reports whether e uses no other variables.
func (s varSet) covers(e *expr.Expr) bool {
	all := true
	e.FreeVars(func(v *expr.Expr) { all = all && s[v.ID] })
	return all
}

// substitution replaces variables with expressions.
type substitution map[expr.VarID]*expr.Expr

func substitute(vars, exprs []*expr.Expr) substitution {
	s := make(substitution, len(vars))
	for i, v := range vars {
		s[v.ID] = exprs[i]
	}
	return s
}

func (s substitution) apply(e *expr.Expr) *expr.Expr {
	return e.Replace(func(v *expr.Expr) *expr.Expr {
		if v.Kind != expr.Var {
			return nil
		}
		return s[v.ID]
	})
}

// maxGrowth bounds the nodes that substituting may add to a condition. Without it, a chain of views
// that each use a column twice would double the condition at every step.
const maxGrowth = 1000

// growth returns how many nodes apply adds to e, or some number above maxGrowth.
func (s substitution) growth(e *expr.Expr) (added int) {
	e.Contains(func(v *expr.Expr) bool {
		if v.Kind != expr.Var || s[v.ID] == nil {
			return false
		}
		added--
		return s[v.ID].Contains(func(*expr.Expr) bool { added++; return added > maxGrowth })
	})
	return added
}

// newVarFor returns a new variable that can hold e. One that has no name is explained by what
// defines it.
func newVarFor(e *expr.Expr) *expr.Expr { return expr.NewVar(e.Name, e.Type, e.Typmod) }
