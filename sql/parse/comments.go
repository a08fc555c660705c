package parse

import (
	"strings"
	"unicode/utf8"
)

// Core returns a text without the comments before and after its statements, in which tracing libraries send
// an id with each query, and its offset. The two have the same trees but for that offset, or both fail.
func Core(text string) (core string, start int) {
	if !strings.Contains(text, "/*") && !strings.Contains(text, "--") || !utf8.ValidString(text) || strings.IndexByte(text, 0) >= 0 {
		return text, 0
	}
	l := lexer{text: text}
	l.skipBlanks()
	start, end := l.at, l.at
	for kind, token := l.next(); kind != endToken; kind, token = l.next() {
		if token != ";" {
			end = l.at
		}
	}
	if l.inComment || end == start {
		return text, 0
	}
	return text[start:end], start
}
