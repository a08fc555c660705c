package format

import (
	"slices"
	"strings"

	"github.com/pgflat/pgflat/internal/ctype"
)

// dateTemplate is a compiled template for dates and times. It is nil if its text is empty.
type dateTemplate []dateItem

// dateItem is a pattern with its modifiers, or one literal character.
type dateItem struct {
	*datePattern        // nil for a literal
	text         string // as it was spelled
	quoted       bool
	letters      letterCase
	fill         bool // FM: no padding
	translated   bool // TM, which in the C locale only drops the padding of names
	ordinal      bool // TH
	ordinalCase  letterCase
	// delimited says that no digit is expected next, so that a number may be of any width.
	delimited bool
}

func compileDateTemplate(text string) (dateTemplate, error) {
	if err := checkTemplateSize(text); err != nil {
		return nil, err
	}
	if text == "" {
		return nil, nil
	}
	template := dateTemplate{}
	for text != "" {
		var prefix, suffix string
		prefix, text = cutAny(text, "FM", "fm", "TM", "tm")
		if item, ok := matchDatePattern(text); ok {
			suffix, text = cutAny(text[len(item.text):], "TH", "th", "SP")
			item.fill, item.translated = strings.EqualFold(prefix, "FM"), strings.EqualFold(prefix, "TM")
			item.ordinal, item.ordinalCase = strings.EqualFold(suffix, "TH"), caseOf(suffix)
			template = append(template, item)
		} else if text != "" {
			literal, rest, quoted := cutLiteral(text)
			for character := range strings.SplitSeq(literal, "") {
				template = append(template, dateItem{text: character, quoted: quoted})
			}
			text = rest
		}
	}
	for i := range template {
		item := &template[i]
		item.delimited = item.fill || item.ordinal || i+1 == len(template) || !template[i+1].expectsDigit()
	}
	return template, nil
}

// matchDatePattern finds the longest pattern with which text begins.
func matchDatePattern(text string) (dateItem, bool) {
	const longestPattern = len("MONTH")
	for n := min(longestPattern, len(text)); n > 0; n-- {
		spelling := text[:n]
		letters, pattern := caseOf(spelling), datePatterns[strings.ToUpper(spelling)]
		if pattern != nil && (letters != unchangedCase || slices.Contains([]string{"Month", "Mon", "Day", "Dy"}, spelling)) {
			return dateItem{datePattern: pattern, text: spelling, letters: letters}, true
		}
	}
	return dateItem{}, false
}

func (item *dateItem) expectsDigit() bool {
	if item.datePattern == nil {
		return startsWithDigit(item.text)
	}
	return item.width > 0
}

// isSeparator reports whether s begins with a space or an ASCII symbol.
func isSeparator(s string) bool {
	return s != "" && (ctype.IsASCIISpace(s[0]) || ' ' < s[0] && s[0] <= '~' && !ctype.IsAlnum(rune(s[0])))
}
