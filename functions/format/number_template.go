package format

import (
	"strings"

	"github.com/pgflat/pgflat/internal/pgerr"
)

// numberTemplate is a compiled template for numbers.
type numberTemplate struct {
	items []numberItem
	empty bool
	has   numberKind // the set of kinds among the items

	integers, decimals int // digit places before and after the point
	shift              int // digit places after V
	// Leading zeros are printed from place firstZero on, and trailing ones kept before zerosEnd.
	firstZero, zerosEnd int
	leadingZeros        bool
	beforeSign          int // integer places before S, or -1 if it follows the point
}

type numberItem struct {
	kind    numberKind
	text    string // of a literal
	letters letterCase
}

type numberKind uint32

const (
	literalItem numberKind = 1 << iota
	nineItem
	zeroItem
	pointItem
	groupItem
	currencyItem
	fillItem
	signItem
	minusItem
	plusItem
	plusMinusItem
	bracketItem
	romanItem
	ordinalItem
	shiftItem
	exponentItem
	blankItem
	ignoredItem

	placedSigns = minusItem | plusItem | plusMinusItem
)

var numberPatterns = map[string]numberKind{
	"9": nineItem, "0": zeroItem, ".": pointItem, "D": pointItem, ",": groupItem, "G": groupItem,
	"L": currencyItem, "FM": fillItem, "S": signItem, "MI": minusItem, "PL": plusItem, "SG": plusMinusItem,
	"PR": bracketItem, "RN": romanItem, "TH": ordinalItem, "V": shiftItem, "EEEE": exponentItem,
	"B": blankItem, "C": ignoredItem, "SP": ignoredItem,
}

// conflicts lists the patterns that cannot follow others.
var conflicts = []struct {
	later, earlier  numberKind
	message, detail string
}{
	{later: exponentItem, earlier: exponentItem, message: `cannot use "EEEE" twice`},
	{later: ^literalItem, earlier: exponentItem, message: `"EEEE" must be the last pattern used`},
	{later: nineItem, earlier: bracketItem, message: `"9" must be ahead of "PR"`},
	{later: zeroItem, earlier: bracketItem, message: `"0" must be ahead of "PR"`},
	{later: pointItem, earlier: pointItem, message: "multiple decimal points"},
	{later: pointItem, earlier: shiftItem, message: `cannot use "V" and decimal point together`},
	{later: shiftItem, earlier: pointItem, message: `cannot use "V" and decimal point together`},
	{later: signItem, earlier: signItem, message: `cannot use "S" twice`},
	{later: signItem, earlier: placedSigns | bracketItem, message: `cannot use "S" and "PL"/"MI"/"SG"/"PR" together`},
	{later: minusItem, earlier: signItem, message: `cannot use "S" and "MI" together`},
	{later: plusItem, earlier: signItem, message: `cannot use "S" and "PL" together`},
	{later: plusMinusItem, earlier: signItem, message: `cannot use "S" and "SG" together`},
	{later: bracketItem, earlier: placedSigns | signItem, message: `cannot use "PR" and "S"/"PL"/"MI"/"SG" together`},
	{later: romanItem, earlier: romanItem, message: `cannot use "RN" twice`},
	{
		later: exponentItem, earlier: blankItem | fillItem | signItem | bracketItem | placedSigns | romanItem | shiftItem,
		message: `"EEEE" is incompatible with other formats`,
		detail:  `"EEEE" may only be used together with digit and decimal point patterns.`,
	},
}

func (t *numberTemplate) uses(kinds numberKind) bool { return t.has&kinds != 0 }

func compileNumberTemplate(text string) (*numberTemplate, error) {
	if err := checkTemplateSize(text); err != nil {
		return nil, err
	}
	t := &numberTemplate{empty: text == "", beforeSign: -1}
	for text != "" {
		var item numberItem
		item, text = cutNumberItem(text)
		for _, c := range conflicts {
			if item.kind&c.later != 0 && t.uses(c.earlier) {
				return nil, pgerr.New(pgerr.SyntaxError, "%s", c.message).WithDetail("%s", c.detail)
			}
		}
		t.add(item)
		if t.uses(romanItem) && t.uses(zeroItem|pointItem|blankItem|signItem|placedSigns|bracketItem|shiftItem) {
			return nil, pgerr.New(pgerr.SyntaxError, `"RN" is incompatible with other formats`).
				WithDetail(`"RN" may only be used together with "FM".`)
		}
	}
	return t, nil
}

func cutNumberItem(text string) (item numberItem, rest string) {
	for n := min(len("EEEE"), len(text)); n > 0; n-- {
		if kind, letters := numberPatterns[strings.ToUpper(text[:n])], caseOf(text[:n]); kind != 0 && letters != unchangedCase {
			return numberItem{kind: kind, letters: letters}, text[n:]
		}
	}
	literal, rest, _ := cutLiteral(text)
	return numberItem{kind: literalItem, text: literal}, rest
}

func (t *numberTemplate) add(item numberItem) {
	switch {
	case item.kind == blankItem && t.integers+t.decimals > 0:
		return
	case item.kind == signItem && !t.uses(pointItem):
		t.beforeSign = t.integers
	case item.kind == nineItem && t.uses(shiftItem):
		t.shift++
	case item.kind&(nineItem|zeroItem) != 0 && t.uses(pointItem):
		t.decimals++
	case item.kind&(nineItem|zeroItem) != 0:
		if item.kind == zeroItem && !t.leadingZeros {
			t.leadingZeros, t.firstZero = true, t.integers
		}
		t.integers++
	}
	if item.kind == zeroItem {
		t.zerosEnd = t.integers + t.decimals
	}
	t.items, t.has = append(t.items, item), t.has|item.kind
}
