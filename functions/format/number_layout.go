package format

import (
	"bytes"
	"math"
	"strings"
)

// layout deals the characters of a number out to the places of a template, a place being a digit
// pattern or the point.
type layout struct {
	*numberTemplate
	number   []byte // without its sign
	negative bool
	blanks   int // places before the number's first character
	// significant is how many of the number's characters FM keeps, and onlyPoint says that none of
	// them is a decimal.
	significant int
	onlyPoint   bool
	// hideZero says that the number is below 1 and is written without its 0.
	hideZero bool
	// signPending says that the sign has yet to go before the first digit.
	signPending bool
	signLeads   bool // of S
	lastPlace   int  // after which a trailing sign goes

	place     int
	inDigits  bool // the last place printed a digit, so a group separator is due
	exhausted bool // the template has more places than the number has characters, which ends output
}

func newLayout(t *numberTemplate, text []byte, decimals int) layout {
	l := layout{numberTemplate: t}
	l.number, l.negative = bytes.CutPrefix(text, []byte("-"))
	integers := t.integers + t.shift
	whole, _, _ := bytes.Cut(l.number, []byte("."))
	if l.blanks = max(0, integers-len(whole)); len(whole) > integers {
		l.number = []byte(strings.Repeat("#", integers) + "." + strings.Repeat("#", decimals))
	}
	l.significant = math.MaxInt
	if point := bytes.IndexByte(l.number, '.'); point >= 0 && t.uses(fillItem) && t.uses(pointItem) {
		l.significant = max(len(bytes.TrimRight(l.number, "0")), min(t.zerosEnd-l.blanks+1, len(l.number)))
		l.onlyPoint = l.significant == point+1
	}
	l.hideZero = !t.leadingZeros && l.number[0] == '0' && decimals > 0
	l.signLeads = t.beforeSign >= 0 && t.beforeSign != integers
	l.signPending = !t.uses(minusItem|plusMinusItem) && (l.negative || !t.uses(fillItem) || t.uses(signItem))
	l.lastPlace = integers + decimals - 1
	if t.uses(pointItem) {
		l.lastPlace++
	}
	return l
}

func (l *layout) choose(ifNegative, otherwise byte) byte {
	if l.negative {
		return ifNegative
	}
	return otherwise
}

func (l *layout) appendIf(dst []byte, shown bool, b byte) []byte {
	if shown {
		return append(dst, b)
	}
	return l.pad(dst, 1)
}

func (l *layout) appendPlace(dst []byte, kind numberKind) []byte {
	i := l.place - l.blanks
	zeroFilled, hidden := l.leadingZeros && l.place >= l.firstZero, l.hideZero && i == 0
	if l.signPending && (i >= 0 || zeroFilled) && (!hidden || l.onlyPoint) {
		dst, l.signPending = l.appendLeadingSign(dst), false
	}
	l.inDigits = false
	switch {
	case i < 0:
		dst, l.inDigits = l.appendIf(dst, zeroFilled, '0'), zeroFilled
	case i >= l.significant && kind != zeroItem:
	case i >= len(l.number):
		l.exhausted = true
		return dst
	case hidden:
		dst = l.appendIf(dst, l.onlyPoint, '0')
	default:
		dst, l.inDigits = append(dst, l.number[i]), l.number[i] != '.'
	}
	if l.place++; l.place == l.lastPlace+1 {
		return l.appendTrailingSign(dst)
	}
	return dst
}

func (l *layout) appendLeadingSign(dst []byte) []byte {
	switch {
	case l.uses(signItem) && l.signLeads:
		return append(dst, l.choose('-', '+'))
	case l.uses(signItem):
		return dst
	case l.uses(bracketItem):
		return l.appendIf(dst, l.negative, '<')
	}
	return l.appendIf(dst, l.negative, '-')
}

func (l *layout) appendTrailingSign(dst []byte) []byte {
	switch {
	case l.uses(bracketItem):
		return l.appendIf(dst, l.negative, '>')
	case l.uses(signItem) && !l.signLeads:
		return append(dst, l.choose('-', '+'))
	}
	return dst
}
