// Package textsearch holds the values of full-text search, Vector and Query, and matches and ranks
// one against the other. The packages below it turn prose into lexemes.
//
// Invariants:
//   - Both values are flat strings that need no decoding to be stored, and "" is the empty one.
//   - A Vector's lexemes are distinct and in byte order, and the positions of each ascend.
//   - A Query is at most limit.TSQueryDepth deep, so walks over it may recurse.
package textsearch

import (
	"cmp"
	"encoding/binary"
	"iter"
	"slices"
	"strings"

	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/internal/raw"
)

// PostgreSQL's limits.
const (
	MaxLexemeBytes = 2046
	MaxPosition    = 1<<14 - 1
	maxPositions   = 256
	maxVectorBytes = 1<<20 - 1
)

// Weight ranks a position, from 0 for D up to 3 for A.
type Weight uint8

const weightLetters = "DCBA"

// letter returns the weight's name.
func (w Weight) letter() byte { return weightLetters[w] }

func (w Weight) String() string { return weightLetters[w : w+1] }

// WeightOf returns the weight that a letter of either case names.
func WeightOf(letter byte) (Weight, bool) {
	i := strings.IndexByte(weightLetters, letter&^0x20)
	return Weight(i), i >= 0
}

// Position is the place of a word in a document, counted from 1, with a Weight in its top two bits.
type Position uint16

// PositionAt returns a position; all places beyond MaxPosition are that one.
func PositionAt(place int, w Weight) Position {
	return Position(min(place, MaxPosition)) | Position(w)<<14
}

// Place returns the position without its weight.
func (p Position) Place() int { return int(p & MaxPosition) }

// Weight returns the position's weight.
func (p Position) Weight() Weight { return Weight(p >> 14) }

// Positions is a run of little-endian Position values.
type Positions string

// Len returns their number.
func (ps Positions) Len() int { return len(ps) / 2 }

// At returns position i.
func (ps Positions) At(i int) Position { return Position(ps[2*i]) | Position(ps[2*i+1])<<8 }

// Vector is a tsvector. It starts with a little-endian 32-bit word for each lexeme, which holds the
// lexeme's offset above its 11-bit length; the first offset so gives their number. Each lexeme is
// followed by its Positions.
type Vector string

const lengthBits = 11

func (v Vector) slot(i int) (offset, length int) {
	s := v[4*i : 4*i+4]
	word := int(s[0]) | int(s[1])<<8 | int(s[2])<<16 | int(s[3])<<24
	return word >> lengthBits, word & (1<<lengthBits - 1)
}

// Len returns the number of lexemes.
func (v Vector) Len() int {
	if v == "" {
		return 0
	}
	offset, _ := v.slot(0)
	return offset / 4
}

func (v Vector) lexeme(i int) string {
	offset, length := v.slot(i)
	return string(v[offset : offset+length])
}

func (v Vector) positions(i int) Positions {
	offset, length := v.slot(i)
	end := len(v)
	if i+1 < v.Len() {
		end, _ = v.slot(i + 1)
	}
	return Positions(v[offset+length : end])
}

// All yields each lexeme with its positions.
func (v Vector) All() iter.Seq2[string, Positions] {
	return func(yield func(string, Positions) bool) {
		for i := range v.Len() {
			if !yield(v.lexeme(i), v.positions(i)) {
				return
			}
		}
	}
}

// find returns the range of the lexemes that a term names.
func (v Vector) find(term *Node) (first, end int) {
	n, wanted := v.Len(), term.Lexeme
	for high := n; first < high; {
		middle := int(uint(first+high) >> 1)
		offset, length := v.slot(middle)
		order := int(v[offset]) - int(wanted[0]) // the first byte mostly decides
		if order == 0 {
			order = compareShort(string(v[offset:offset+length]), wanted)
			if order == 0 && !term.Prefix {
				return middle, middle + 1
			}
		}
		// This compiles without a branch, which would be mispredicted half of the time.
		before := order >> 31
		first, high = first+(middle+1-first)&before, middle+(high-middle)&before
	}
	if !term.Prefix {
		return 0, 0
	}
	for end = first; end < n && term.Names(v.lexeme(end)); {
		end++
	}
	return first, end
}

// compareShort is strings.Compare without the call, for strings that differ within a few bytes.
func compareShort(a, b string) int {
	for i := range min(len(a), len(b)) {
		if a[i] != b[i] {
			return int(a[i]) - int(b[i])
		}
	}
	return len(a) - len(b)
}

// Occurrence is a lexeme at a position, or at none if Position is 0.
type Occurrence struct {
	Lexeme   string
	Position Position
}

// NewVector returns the vector of some occurrences, which it reorders. Lexemes must not be empty.
func NewVector(occurrences []Occurrence) (Vector, error) { return newVector(occurrences, maxPositions) }

// NewDocument is NewVector for the words of a text, of which PostgreSQL keeps one position fewer.
func NewDocument(occurrences []Occurrence) (Vector, error) {
	return newVector(occurrences, maxPositions-1)
}

func newVector(occurrences []Occurrence, positionLimit int) (Vector, error) {
	slices.SortFunc(occurrences, func(a, b Occurrence) int {
		if order := strings.Compare(a.Lexeme, b.Lexeme); order != 0 {
			return order
		}
		return cmp.Or(a.Position.Place()-b.Position.Place(), int(b.Position)-int(a.Position)) // the heaviest wins
	})
	count, size := 0, 0
	for i, o := range occurrences {
		if size += 2; i == 0 || o.Lexeme != occurrences[i-1].Lexeme {
			if err := checkLexeme(o.Lexeme); err != nil {
				return "", err
			}
			count, size = count+1, size+4+len(o.Lexeme)
		}
	}
	w := newVectorWriter(count, size, positionLimit)
	for i, o := range occurrences {
		if i == 0 || o.Lexeme != occurrences[i-1].Lexeme {
			w.startLexeme(o.Lexeme)
		}
		w.add(o.Position)
	}
	return w.vector()
}

// vectorWriter encodes lexemes, which it is given in order, and keeps of the positions of each those that ascend.
type vectorWriter struct {
	data          []byte
	positionLimit int
	lexemes       int
	stored        int // by storedSize, without the positions of the last lexeme
	kept, last    int // the number of those, and the place of the last
}

func newVectorWriter(lexemes, size, positionLimit int) vectorWriter {
	return vectorWriter{data: make([]byte, 4*lexemes, size), positionLimit: positionLimit}
}

func (w *vectorWriter) startLexeme(lexeme string) {
	binary.LittleEndian.PutUint32(w.data[4*w.lexemes:], uint32(len(w.data)<<lengthBits|len(lexeme)))
	w.data = append(w.data, lexeme...)
	w.lexemes, w.stored, w.kept, w.last = w.lexemes+1, storedSize(w.stored, 0, w.kept)+len(lexeme), 0, 0
}

func (w *vectorWriter) add(p Position) {
	if p.Place() > w.last && w.kept < w.positionLimit {
		w.data = binary.LittleEndian.AppendUint16(w.data, uint16(p))
		w.kept, w.last = w.kept+1, p.Place()
	}
}

func (w *vectorWriter) addShifted(positions Positions, by int) {
	for i := range positions.Len() {
		w.add(PositionAt(by+positions.At(i).Place(), positions.At(i).Weight()))
	}
}

func (w *vectorWriter) vector() (Vector, error) {
	if stored := storedSize(w.stored, 0, w.kept); stored > maxVectorBytes || len(w.data) >= 1<<(32-lengthBits) {
		return "", pgerr.New(pgerr.ProgramLimitExceeded, "string is too long for tsvector (%d bytes, max %d bytes)", stored, maxVectorBytes)
	}
	return Vector(raw.String(w.data)), nil
}

func checkLexeme(lexeme string) error {
	if len(lexeme) > MaxLexemeBytes {
		return pgerr.New(pgerr.ProgramLimitExceeded, "word is too long (%d bytes, max %d bytes)", len(lexeme), MaxLexemeBytes)
	}
	return nil
}

// storedSize adds a lexeme to the room that PostgreSQL needs for a vector, which limits vectors and
// orders them.
func storedSize(size, lexemeBytes, positions int) int {
	if size += lexemeBytes; positions > 0 {
		size += size%2 + 2 + 2*positions
	}
	return size
}

// Occurrences returns what v is made of.
func (v Vector) Occurrences() []Occurrence {
	all := make([]Occurrence, 0, v.Len())
	for lexeme, positions := range v.All() {
		if positions == "" {
			all = append(all, Occurrence{Lexeme: lexeme})
		}
		for i := range positions.Len() {
			all = append(all, Occurrence{lexeme, positions.At(i)})
		}
	}
	return all
}

// WithWeight returns v with weight w at every position of the chosen lexemes.
func (v Vector) WithWeight(w Weight, chosen func(lexeme string) bool) Vector {
	data := []byte(v)
	for i := range v.Len() {
		if !chosen(v.lexeme(i)) {
			continue
		}
		offset, length := v.slot(i)
		positions := v.positions(i)
		for j := range positions.Len() {
			binary.LittleEndian.PutUint16(data[offset+length+2*j:], uint16(PositionAt(positions.At(j).Place(), w)))
		}
	}
	return Vector(data)
}

// Concat returns the vector of a's document followed by b's.
func Concat(a, b Vector) (Vector, error) {
	end := 0
	for _, positions := range a.All() {
		if n := positions.Len(); n > 0 {
			end = max(end, positions.At(n-1).Place())
		}
	}
	m, n := a.Len(), b.Len()
	order := make([]int8, 0, m+n) // for each lexeme of the result, as that of a compares with that of b
	for i, j := 0, 0; i < m || j < n; {
		next := cmp.Compare(n-j, m-i)
		if i < m && j < n {
			next = cmp.Compare(compareShort(a.lexeme(i), b.lexeme(j)), 0)
		}
		order, i, j = append(order, int8(next)), i+min(1-next, 1), j+min(1+next, 1)
	}
	w, i, j := newVectorWriter(len(order), len(a)+len(b), maxPositions), 0, 0
	for _, next := range order {
		if next <= 0 {
			w.startLexeme(a.lexeme(i))
			w.addShifted(a.positions(i), 0)
			i++
		} else {
			w.startLexeme(b.lexeme(j))
		}
		if next >= 0 {
			w.addShifted(b.positions(j), end)
			j++
		}
	}
	return w.vector()
}

// AppendKey appends bytes that sort as PostgreSQL sorts vectors: by size first.
func (v Vector) AppendKey(dst []byte) []byte {
	size := 4 * v.Len()
	for lexeme, positions := range v.All() {
		size = storedSize(size, len(lexeme), positions.Len())
	}
	dst = binary.BigEndian.AppendUint64(dst, uint64(size)<<32|uint64(v.Len()))
	for lexeme, positions := range v.All() {
		dst = append(append(append(dst, ^byte(min(positions.Len(), 1))), lexeme...), 0)
		dst = binary.BigEndian.AppendUint16(dst, ^uint16(positions.Len()))
		for i := range positions.Len() {
			dst = binary.BigEndian.AppendUint16(dst, ^uint16(positions.At(i).Place()<<2|int(positions.At(i).Weight())))
		}
	}
	return dst
}
