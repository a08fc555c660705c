package textsearch

import (
	"math"
	"slices"
	"strings"
)

// Weights gives the worth of each Weight, from 0 to 1.
type Weights [len(weightLetters)]float32

// DefaultWeights apply unless others are given.
var DefaultWeights = Weights{0.1, 0.2, 0.4, 1}

// Normalization is a set of ways to scale a rank down.
type Normalization int32

const (
	byLogLength Normalization = 1 << iota
	byLength
	byCoverDistance
	byLexemes
	byLogLexemes
	toUnitRange
)

// ranking is the memory that a Matcher reuses for ranks.
type ranking struct {
	distinct []*Node     // the terms with different lexemes, in their order
	latest   []Positions // of the last lexeme that each of distinct names
	hits     []hit
	all      [][]int32 // where each term occurs
	window   [][]int32 // the part of all that is being tried
}

// words returns the length of v's document.
func (v Vector) words() (n int) {
	end := len(v)
	for i := v.Len() - 1; i >= 0; i-- {
		offset, length := v.slot(i)
		n, end = n+max((end-offset-length)>>1, 1), offset
	}
	return n
}

// Rank scores a document by how often the terms occur or, if the query is a conjunction or phrase, by
// how near each other. It rounds to float32 wherever PostgreSQL does.
func (m *Matcher) Rank(v Vector, weights *Weights, how Normalization) float32 {
	if v == "" || m.root == nil {
		return 0
	}
	if m.distinct == nil {
		m.distinct = slices.Clone(m.Terms)
		slices.SortStableFunc(m.distinct, func(a, b *Node) int { return strings.Compare(a.Lexeme, b.Lexeme) })
		m.distinct = slices.CompactFunc(m.distinct, func(a, b *Node) bool { return a.Lexeme == b.Lexeme })
		m.latest = make([]Positions, len(m.distinct))
	}
	var rank float32
	if len(m.distinct) > 1 && (m.root.Operator == And || m.root.Operator == Phrase) {
		rank = m.proximity(v, weights)
	} else {
		rank = m.frequency(v, weights)
	}
	if how&byLogLength != 0 {
		rank = float32(float64(rank) / log2(v.words()+1))
	}
	return normalized(rank, v, how)
}

func log2(n int) float64 { return math.Log(float64(n)) / math.Ln2 }

// normalized applies the ways of scaling that both ranks share.
func normalized[F float32 | float64](rank F, v Vector, how Normalization) F {
	if how&byLength != 0 {
		rank /= F(v.words())
	}
	if how&byLexemes != 0 {
		rank /= F(v.Len())
	}
	if how&byLogLexemes != 0 {
		rank = F(float64(rank) / log2(v.Len()+1))
	}
	if how&toUnitRange != 0 {
		rank /= rank + 1
	}
	return rank
}

// unplaced stands in for the positions of a lexeme that has none: the last place, with weight D.
const unplaced Positions = "\xff\x3f"

func (ps Positions) orUnplaced() Positions {
	if ps == "" {
		return unplaced
	}
	return ps
}

// frequency lets the nth occurrence count 1/n², but the heaviest in full.
func (m *Matcher) frequency(v Vector, weights *Weights) (rank float32) {
	const seriesLimit = 1.64493406685 // π²/6
	for _, term := range m.distinct {
		for i, end := v.find(term); i < end; i++ {
			positions := v.positions(i).orUnplaced()
			m.spend(positions.Len())
			var sum, heaviest, heaviestShare float32
			for j := range positions.Len() {
				w := weights[positions.At(j).Weight()]
				share := w / float32((j+1)*(j+1))
				if sum += share; w > heaviest {
					heaviest, heaviestShare = w, share
				}
			}
			rank = float32(float64(rank) + float64(heaviest+sum-heaviestShare)/seriesLimit)
		}
	}
	return rank / float32(len(m.distinct))
}

// nearness is the worth of two words at each distance; the last entry serves for all beyond.
var nearness = func() (table [102]float32) {
	for distance := range table {
		table[distance] = float32(1 / (1.005 + float64(0.05*math.Exp(float64(distance)/1.5-2))))
	}
	table[len(table)-1] = 1e-30
	return table
}()

// proximity combines every pair of occurrences of different terms as independent chances.
func (m *Matcher) proximity(v Vector, weights *Weights) float32 {
	rank, paired := float32(1e-20), false
	for t, term := range m.distinct {
		m.latest[t] = ""
		for i, end := v.find(term); i < end; i++ {
			stripped := v.positions(i) == ""
			own := v.positions(i).orUnplaced()
			m.latest[t] = own
			for _, other := range m.latest[:t] {
				m.spend(1 + own.Len()*other.Len())
				for j := range own.Len() {
					for k := range other.Len() {
						a, b := own.At(j), other.At(k)
						distance := max(a.Place()-b.Place(), b.Place()-a.Place())
						if distance == 0 && !stripped && other != unplaced {
							continue
						}
						if distance == 0 || distance >= len(nearness) {
							distance = len(nearness) - 1
						}
						chance := float32(math.Sqrt(float64(weights[a.Weight()] * weights[b.Weight()] * nearness[distance])))
						if paired {
							chance = float32(1 - float64((1-float64(rank))*(1-float64(chance))))
						}
						rank, paired = chance, true
					}
				}
			}
		}
	}
	return rank
}
