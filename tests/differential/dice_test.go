package differential_test

import (
	"math/rand/v2"
	"strings"
)

// dice is the only source of randomness, so a seed always gives the same statements.
type dice struct{ *rand.Rand }

func newDice(seed uint64) dice { return dice{rand.New(rand.NewPCG(seed, 0))} }

func (d dice) oneIn(n int) bool { return d.IntN(n) == 0 }

func (d dice) between(low, high int) int { return low + d.IntN(high-low+1) }

func (d dice) oneOf(choices ...string) string { return pick(d, choices) }

func pick[T any](d dice, choices []T) T { return choices[d.IntN(len(choices))] }

// list joins n generated items with commas.
func list(n int, item func(i int) string) string {
	items := make([]string, n)
	for i := range items {
		items[i] = item(i)
	}
	return strings.Join(items, ", ")
}

// fill replaces each {hole} of a template, from left to right.
func fill(template string, expand func(hole string) string) string {
	var b strings.Builder
	for {
		before, rest, found := strings.Cut(template, "{")
		b.WriteString(before)
		if !found {
			return b.String()
		}
		var hole string
		hole, template, _ = strings.Cut(rest, "}")
		b.WriteString(expand(hole))
	}
}
