package parse

import "iter"

// Lexemes yields the pieces of any text, with their offsets, and leaves out spaces and comments. A
// word, a punctuation mark and a quoted run are a piece each; an unclosed quote takes the rest.
func Lexemes(text string) iter.Seq2[int, string] {
	return func(yield func(int, string) bool) {
		l := lexer{text: text}
		for kind, token := l.next(); kind != endToken && yield(l.at-len(token), token); {
			kind, token = l.next()
		}
	}
}
