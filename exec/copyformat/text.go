package copyformat

import (
	"bytes"
	"strings"

	"github.com/pgflat/pgflat/internal/types"
)

// The control characters that have a letter, and their letters.
const (
	controls       = "\b\f\n\r\t\v"
	controlLetters = "bfnrtv"
)

func (c *chunk) splitText(line []byte) error {
	for start := 0; start <= len(line); {
		end, escaped := indexEither(line, start, c.delimiter, '\\'), false
		for ; end < len(line) && line[end] == '\\'; escaped = true {
			if end+1 == len(line) { // a backslash at the very end of the input escapes nothing
				line = line[:end]
				break
			}
			end = indexEither(line, end+2, c.delimiter, '\\')
		}
		next := c.addCell(line[start:end])
		if escaped && !next.null && !next.isDefault {
			mark := len(c.unescaped)
			c.unescaped = appendUnescaped(c.unescaped, next.text)
			next.text = c.unescaped[mark:]
			if err := types.CheckEncoding(next.text); err != nil {
				return err
			}
		}
		start = end + 1
	}
	return nil
}

// appendUnescaped needs text in which something follows each backslash.
func appendUnescaped(dst, text []byte) []byte {
	for {
		plain, escape, found := bytes.Cut(text, []byte{'\\'})
		if dst = append(dst, plain...); !found {
			return dst
		}
		b, length := unescape(escape)
		dst, text = append(dst, b), escape[length:]
	}
}

// unescape returns the byte that an escape stands for, and its length without the backslash.
func unescape(text []byte) (b byte, length int) {
	if '0' <= text[0] && text[0] <= '7' {
		return leadingNumber(text, 8, 3)
	}
	if text[0] == 'x' {
		if b, length = leadingNumber(text[1:], 16, 2); length > 0 {
			return b, 1 + length
		}
	}
	if i := strings.IndexByte(controlLetters, text[0]); i >= 0 {
		return controls[i], 1
	}
	return text[0], 1
}

func leadingNumber(text []byte, base, maxDigits int) (value byte, digits int) {
	for ; digits < min(maxDigits, len(text)); digits++ {
		digit := max(strings.IndexByte("0123456789abcdef", text[digits]), strings.IndexByte("0123456789ABCDEF", text[digits]))
		if digit < 0 || digit >= base {
			break
		}
		value = value*byte(base) + byte(digit)
	}
	return value, digits
}

// appendEscaped appends a value that holds special bytes.
func (w *Writer) appendEscaped(dst, text []byte) []byte {
	for at := w.special.index(text); at < len(text); at = w.special.index(text) {
		b := text[at]
		if control := strings.IndexByte(controls, b); control >= 0 {
			b = controlLetters[control]
		}
		dst, text = append(append(dst, text[:at]...), '\\', b), text[at+1:]
	}
	return append(dst, text...)
}
