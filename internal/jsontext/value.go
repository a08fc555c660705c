// Package jsontext reads and writes JSON as text: the grammar with PostgreSQL's diagnostics, and
// access to the parts of a document that is kept exactly as it was written.
//
// Invariants:
//   - A Value has passed Validate, so walking it needs no checks and no recursion.
//   - Validate does not decode escapes. Call CheckEscapes before reading keys or strings.
package jsontext

import (
	"strings"
)

// Kind is the type of a JSON value. Kinds are numbered in jsonb's sort order.
type Kind uint8

// The kinds of value.
const (
	Null Kind = iota
	String
	Number
	Boolean
	Array
	Object
)

func (k Kind) String() string {
	return [...]string{"null", "string", "number", "boolean", "array", "object"}[k]
}

// IsScalar reports whether k is neither an array nor an object.
func (k Kind) IsScalar() bool { return k < Array }

// Value is a well-formed JSON document, or a part of one.
type Value string

// Kind returns the type of v.
func (v Value) Kind() Kind {
	switch v[skipSpace(string(v), 0)] {
	case '{':
		return Object
	case '[':
		return Array
	case '"':
		return String
	case 't', 'f':
		return Boolean
	case 'n':
		return Null
	}
	return Number
}

// Trimmed returns v without the white space around it.
func (v Value) Trimmed() Value {
	for v != "" && classes[v[len(v)-1]]&space != 0 {
		v = v[:len(v)-1]
	}
	return v[skipSpace(string(v), 0):]
}

// Text returns the content of a string, and the JSON text of any other value.
func (v Value) Text() string {
	text := string(v.Trimmed())
	switch {
	case text[0] != '"':
		return text
	case !strings.Contains(text, `\`):
		return text[1 : len(text)-1]
	}
	l := lexer{input: text, decode: true, decoded: make([]byte, 0, len(text))}
	l.next()
	return l.text
}

// CheckEscapes fails if a string in v has an escape that stands for no character of a SQL text.
func (v Value) CheckEscapes() error {
	if !strings.Contains(string(v), `\u`) {
		return nil
	}
	l := lexer{input: string(v), decode: true}
	for l.next(); l.token != endOfInput && l.err == nil; {
		l.next()
	}
	return l.err
}

// Elements yields the elements of an array, or the keys and values of an object in turn.
func (v Value) Elements(yield func(Value) bool) {
	text := string(v)
	for at := skipSpace(text, 0); text[at] != ']' && text[at] != '}'; {
		start := skipSpace(text, at+1)
		end := skipValue(text, start)
		if start == end || !yield(v[start:end]) {
			return
		}
		at = skipSpace(text, end)
	}
}

// Members yields the members of an object as written, duplicates included.
func (v Value) Members(yield func(string, Value) bool) {
	var key Value
	for part := range v.Elements {
		if key == "" {
			key = part
			continue
		}
		if !yield(key.Text(), part) {
			return
		}
		key = ""
	}
}

// Len returns the number of elements of an array.
func (v Value) Len() (n int) {
	for range v.Elements {
		n++
	}
	return n
}

// Field returns the last member of that name, if v is an object that has one.
func (v Value) Field(name string) (found Value, ok bool) {
	if v.Kind() == Object {
		for key, value := range v.Members {
			if key == name {
				found = value
			}
		}
	}
	return found, found != ""
}

// Element returns element i, if v is an array that has one. Negative positions count from the end.
func (v Value) Element(i int) (Value, bool) {
	if v.Kind() != Array {
		return "", false
	}
	if i < 0 {
		i += v.Len()
	}
	for element := range v.Elements {
		if i == 0 {
			return element, true
		}
		i--
	}
	return "", false
}

func skipSpace(text string, i int) int {
	for i < len(text) && classes[text[i]]&space != 0 {
		i++
	}
	return i
}

// skipValue returns the end of the value that starts at i, or i itself at a closing bracket.
func skipValue(text string, i int) int {
	if c := text[i]; c != '"' && c != '[' && c != '{' {
		for i < len(text) && classes[text[i]]&(space|punctuation) == 0 {
			i++
		}
		return i
	}
	for depth := 0; ; {
		switch text[i] {
		case '[', '{':
			depth++
		case ']', '}':
			depth--
		case '"':
			for i = skipPlain(text, i+1); text[i] != '"'; {
				i = skipPlain(text, i+2)
			}
		}
		if i++; depth == 0 {
			return i
		}
	}
}

// AppendQuoted appends s as a JSON string.
func AppendQuoted(dst []byte, s string) []byte {
	const hex = "0123456789abcdef"
	dst = append(dst, '"')
	for {
		plain := skipPlain(s, 0)
		if dst = append(dst, s[:plain]...); plain == len(s) {
			return append(dst, '"')
		}
		c := s[plain]
		if i := strings.IndexByte(escapedBytes, c); i >= 0 {
			dst = append(dst, '\\', escapeLetters[i])
		} else {
			dst = append(dst, '\\', 'u', '0', '0', hex[c>>4], hex[c&15])
		}
		s = s[plain+1:]
	}
}
