package plan

import (
	"github.com/pgflat/pgflat/internal/expr"
)

// varSet is a set of variables: a bitmap whose words are kept by their number, so that it is as small
// as the set. The columns of a table have adjacent ids, and share a word or two. No word is zero.
type varSet map[expr.VarID]uint64

func bitOf(v *expr.Expr) (word expr.VarID, bit uint64) { return v.ID >> 6, 1 << (v.ID & 63) }

func setOf(vars []*expr.Expr) varSet {
	s := varSet{}
	s.add(vars...)
	return s
}

func columnsOf(n Node) varSet { return setOf(n.Info().Columns) }

func (s varSet) add(vars ...*expr.Expr) {
	var bits uint64
	for i, v := range vars {
		word, bit := bitOf(v)
		if bits |= bit; i+1 == len(vars) || vars[i+1].ID>>6 != word {
			s[word] |= bits
			bits = 0
		}
	}
}

func (s varSet) remove(vars ...*expr.Expr) {
	for i := 0; i < len(vars) && len(s) > 0; i++ {
		word, bit := bitOf(vars[i])
		if s[word] &^= bit; s[word] == 0 {
			delete(s, word)
		}
	}
}

// has reports whether e is one of the variables.
func (s varSet) has(e *expr.Expr) bool {
	word, bit := bitOf(e)
	return e.Kind == expr.Var && s[word]&bit != 0
}

// addFree adds the variables that exprs use, and appends those that are new to list.
func (s varSet) addFree(list []*expr.Expr, exprs ...*expr.Expr) []*expr.Expr {
	for _, e := range exprs {
		e.FreeVars(func(v *expr.Expr) {
			if !s.has(v) {
				s.add(v)
				list = append(list, v)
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
	e.FreeVars(func(v *expr.Expr) { all = all && s.has(v) })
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
