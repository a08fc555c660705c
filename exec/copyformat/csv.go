package copyformat

import (
	"crypto/subtle"
	"slices"
)

// escapes reports whether text, inside quotes, starts with an escaped quote or escape character.
func (f *Format) escapes(text []byte) bool {
	return text[0] == f.escape && len(text) > 1 && (text[1] == f.quote || text[1] == f.escape)
}

func (c *chunk) splitCSV(line []byte) error {
	for start := 0; start <= len(line); {
		end := indexEither(line, start, c.delimiter, c.quote)
		next := c.addCell(line[start:end])
		if end < len(line) && line[end] == c.quote {
			// Quoted and bare parts may alternate within one value.
			mark := len(c.unescaped)
			for ; end < len(line) && line[end] == c.quote; end = indexEither(line, start, c.delimiter, c.quote) {
				c.unescaped = append(c.unescaped, line[start:end]...)
				if start = c.unquote(line, end+1); start > len(line) {
					return malformed("unterminated CSV quoted field")
				}
			}
			c.unescaped = append(c.unescaped, line[start:end]...)
			*next = cell{text: c.unescaped[mark:]}
		}
		start = end + 1
	}
	return nil
}

// unquote adds the quoted text at start to unescaped, and returns the position after its closing
// quote, which is beyond the line if there is none.
func (c *chunk) unquote(line []byte, start int) int {
	end := indexEither(line, start, c.quote, c.escape)
	for ; end < len(line); end = indexEither(line, end+1, c.quote, c.escape) {
		if c.escapes(line[end:]) {
			c.unescaped = append(c.unescaped, line[start:end]...)
			end++
			start = end
		} else if line[end] == c.quote {
			break
		}
	}
	c.unescaped = append(c.unescaped, line[start:end]...)
	return end + 1
}

func (f *Format) appendQuoted(dst, text []byte) []byte {
	dst = append(dst, f.quote)
	// Quotes are frequent and irregular in JSON, so each byte is given an escape that the byte itself may overwrite.
	for part := range slices.Chunk(text, 1<<10) {
		n, out := len(dst), slices.Grow(dst, 2*len(part))[:len(dst)+2*len(part)]
		for _, b := range part {
			out[n] = f.escape
			n += subtle.ConstantTimeByteEq(b, f.quote) | subtle.ConstantTimeByteEq(b, f.escape)
			out[n] = b
			n++
		}
		dst = out[:n]
	}
	return append(dst, f.quote)
}
