package expr

import "github.com/pgflat/pgflat/internal/types"

// Syntax is how a construct is written that the binder spells out in other nodes. Only the printing
// of definitions reads it, so a rewrite for a plan may leave it stale.
type Syntax struct{ Pieces []Piece }

// Piece is Text followed by at most one operand, type or function name.
type Piece struct {
	Text     string
	Operand  *Expr
	Type     *types.Type
	Typmod   types.Typmod
	Function *Routine
}

// Text appends words.
func (s *Syntax) Text(text string) *Syntax {
	s.Pieces = append(s.Pieces, Piece{Text: text})
	return s
}

// Operand appends words and an operand.
func (s *Syntax) Operand(text string, e *Expr) *Syntax {
	s.Pieces = append(s.Pieces, Piece{Text: text, Operand: e})
	return s
}

// Type appends words and the name of a type.
func (s *Syntax) Type(text string, t *types.Type, typmod types.Typmod) *Syntax {
	s.Pieces = append(s.Pieces, Piece{Text: text, Type: t, Typmod: typmod})
	return s
}

// Spelled returns a copy of e that prints as s.
func (e *Expr) Spelled(s *Syntax) *Expr {
	clone := *e
	clone.Syntax = s
	return &clone
}
