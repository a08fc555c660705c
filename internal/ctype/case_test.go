package ctype

import (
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
