package token

import (
	"strings"
	"unicode/utf8"

	"github.com/pgflat/pgflat/internal/ctype"
)

func isHexDigit(c byte) bool { return ctype.IsDigit(c) || c|0x20-'a' < 6 }

// name reads an XML name.
func (s *scanner) name(start int) int {
	if c := s.at(start); !isLetter(c) && c != ':' && c != '_' {
		return 0
	}
	for i, r := range s.text[start:] {
		if !ctype.IsAlnum(r) && !strings.ContainsRune(":_.-", r) {
			return start + i
		}
	}
	return len(s.text)
}

func (s *scanner) entity(start int) int {
	first, end := start+1, s.name(start+1)
	if s.at(first) == '#' {
		class := ctype.IsDigit[byte]
		if first++; s.at(first)|0x20 == 'x' {
			first, class = first+1, isHexDigit
		}
		end = s.skip(first, class)
	}
	if end > first && s.at(end) == ';' {
		return end + 1
	}
	return 0
}

func (s *scanner) tag(start int) int {
	rest, name := s.text[start:], start+1
	switch {
	case strings.HasPrefix(rest, "<!--"):
		if _, after, closed := strings.Cut(rest[len("<!--"):], "-->"); closed {
			return len(s.text) - len(after)
		}
		return 0
	case strings.HasPrefix(rest, "<!D"), strings.HasPrefix(rest, "<!d"), strings.HasPrefix(rest, "<?x"):
		return s.attributes(start + len("<?x"))
	case s.at(name) == '/' && isLetter(s.at(name+1)):
		name++
	}
	end := s.name(name)
	if end == 0 {
		return 0
	}
	if strings.HasPrefix(s.text[end:], "/>") {
		return end + len("/>")
	}
	if r, _ := s.runeAt(end); r != '>' && !ctype.IsSpace(r) {
		return 0
	}
	if element := s.text[name:end]; strings.EqualFold(element, "script") || strings.EqualFold(element, "style") {
		s.inScript = name == start+1
	}
	return s.attributes(end)
}

// attributes reads up to the end of a tag.
func (s *scanner) attributes(i int) int {
	var quote rune
	for i < len(s.text) {
		r, size := s.runeAt(i)
		switch i += size; {
		case quote != 0 && r == '\\':
			_, size = s.runeAt(i)
			i += size
		case quote != 0:
			if r == quote {
				quote = 0
			}
		case r == '"' || r == '\'':
			quote = r
		case r == '>':
			return i
		case !ctype.IsSpace(r) && (r >= utf8.RuneSelf || !isAlnum(byte(r)) && !isOneOf(byte(r), "=-_#/:.&?%~")):
			return 0
		}
	}
	return 0
}
