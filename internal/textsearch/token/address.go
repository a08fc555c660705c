package token

import "github.com/pgflat/pgflat/internal/ctype"

// address reads the longest host name, URL or e-mail address. A host name is ASCII labels joined by
// dots, hyphens and underscores, the last of which follows a dot and is two or more letters.
func (s *scanner) address(start int) (kind Kind, end int) {
	if start < s.hostless {
		return 0, 0
	}
	i := start
	for isAlnum(s.at(i)) {
		label := i
		i = s.skip(label, isAlnum)
		if label > start && s.text[label-1] == '.' && i-label >= 2 && s.skip(label, isLetter) == i {
			if end = i; s.at(i) == ':' && ctype.IsDigit(s.at(i+1)) {
				end = s.skip(i+1, ctype.IsDigit)
			}
		}
		if s.at(i) == '@' {
			if mailEnd := s.mailHost(i + 1); mailEnd > 0 {
				return Email, mailEnd
			}
		}
		if !isOneOf(s.at(i), ".-_") {
			break
		}
		i++
	}
	if end == 0 {
		s.hostless = i
	} else if s.nesting == 0 && s.at(end) == '/' && isURLCharacter(s.at(end+1)) {
		return URL, s.skip(end, isURLCharacter)
	}
	return Host, end
}

func isURLCharacter(c byte) bool { return ' ' < c && c < 0x7f && !isOneOf(c, "\"<>\\^`{|}") }

// mailHost reads what follows the @ of an address: a token that is a host name, and so not an address itself.
func (s *scanner) mailHost(start int) int {
	const maxNesting = 4
	if s.nesting == maxNesting || !isAlnum(s.at(start)) {
		return 0
	}
	inner := scanner{text: s.text, nesting: s.nesting + 1}
	if kind, end := inner.wordlike(start); kind == Host {
		return end
	}
	return 0
}

func startsFileName(c byte) bool { return isAlnum(c) || c == '_' }

// path reads the longest run of steps separated by slashes that ends in a name or in two dots.
func (s *scanner) path(i int) (end int) {
	for ; ; i++ {
		step := i
		if s.at(i) == '.' || s.at(i) == '~' {
			i++
		}
		switch {
		case startsFileName(s.at(i)):
			for startsFileName(s.at(i)) || s.at(i) == '-' || s.at(i) == '.' && startsFileName(s.at(i+1)) {
				i++
			}
			end = i
		case i == step:
			return end
		case s.at(step) == '.' && s.at(i) == '.':
			i++
			if r, size := s.runeAt(i); size == 0 || r == '/' || ctype.IsSpace(r) {
				end = i
			}
		}
		if s.at(i) != '/' {
			return end
		}
	}
}
