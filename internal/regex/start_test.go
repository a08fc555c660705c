package regex

import (
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestEveryMatchHasTheStart(t *testing.T) {
	r := rand.New(rand.NewPCG(4, 4))
	draw := func(most int, pieces ...string) (s string) {
		for range r.IntN(most) {
			s += pieces[r.IntN(len(pieces))]
		}
		return s
	}
	started := 0
	for range 3000 {
		pattern := draw(2, "(?i)", "(?n)", "(?x)", "***=") + "^" + draw(6, "a", "b", "é", "a", "*", "?", "{0}", "|", "(a)", "(?:b|a)", "[a]", "[^a]", "(?=a)", `\1`, `\m`, "$", " ")
		re, err := Compile(pattern, Options{}, nil)
		for i := 0; i < 20 && err == nil; i++ {
			text := draw(5, "a", "b", "é", "A", "\n", "^")
			if found, _ := re.Match(text); found && Start(pattern) != "" {
				started++
				require.True(t, strings.HasPrefix(text, Start(pattern)), "%q matches %q", pattern, text)
			}
		}
	}
	require.Greater(t, started, 100)
}
