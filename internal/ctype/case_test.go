package ctype

import (
	"math/rand/v2"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/require"
)

func TestCaseOfEveryASCIICharacterAtEveryAlignment(t *testing.T) {
	var text string
	for r := range rune(utf8.RuneSelf) {
		text += string(r)
	}
	for shift := range 8 {
		shifted := strings.Repeat("x", shift) + text + "Éİß" + text
		require.Equal(t, strings.ToLower(shifted), string(AppendLower(nil, shifted)))
		require.Equal(t, strings.ToUpper(shifted), string(AppendUpper(nil, shifted)))
	}
}

func TestCaseOfMixedText(t *testing.T) {
	alphabet, r := []rune("aZz@[`{ 9éÉßıİǅкЖ߿ࠀẞⱥ世𐐀"), rand.New(rand.NewPCG(1, 1))
	for range 2000 {
		text := make([]rune, r.IntN(30))
		for i := range text {
			text[i] = alphabet[r.IntN(1+r.IntN(len(alphabet)))]
		}
		require.Equal(t, "."+strings.ToLower(string(text)), string(AppendLower([]byte("."), string(text))))
		require.Equal(t, "."+strings.ToUpper(string(text)), string(AppendUpper([]byte("."), string(text))))
	}
}
