package routine

import (
	"slices"

	"github.com/pgflat/pgflat/internal/types"
)

// scope is the names that one function, block or loop declares.
type scope struct {
	parent   *scope
	label    string
	isLoop   bool
	names    []string
	slots    []int
	numbered []int // the variables $1, $2, ...; only in the outermost
}

func (s *scope) add(name string, slot int) {
	s.names, s.slots = append(s.names, name), append(s.slots, slot)
}

func (s *scope) own(name string) (slot int, ok bool) {
	if i := slices.Index(s.names, name); i >= 0 {
		return s.slots[i], true
	}
	return 0, false
}

// find returns the variable with which a dotted name starts, and how many parts name it.
func (s *scope) find(path []string) (slot, parts int) {
	for ; s != nil; s = s.parent {
		if slot, ok := s.own(path[0]); ok {
			return slot, 1
		}
		if len(path) > 1 && s.label == path[0] {
			if slot, ok := s.own(path[1]); ok {
				return slot, 2
			}
		}
	}
	return 0, 0
}

// numberedSlot returns the variable $n.
func (s *scope) numberedSlot(n int) (slot int, ok bool) {
	for s.parent != nil {
		s = s.parent
	}
	if n == 0 {
		return s.own(resultName)
	}
	if n < 1 || n > len(s.numbered) {
		return 0, false
	}
	return s.numbered[n-1], true
}

func isRow(t *types.Type) bool {
	return t.Is(types.Record) || t.Underlying().Category == types.CompositeCategory
}

// sameShape reports whether a statement that was bound for one type suits the other.
func sameShape(a, b *types.Type) bool {
	return a == b || a.Is(b) && slices.EqualFunc(a.Fields, b.Fields, func(x, y types.Field) bool {
		return x.Name == y.Name && sameShape(x.Type, y.Type)
	})
}
