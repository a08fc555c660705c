package headline

import (
	"regexp"
	"strconv"
	"strings"

	"github.com/pgflat/pgflat/internal/pgerr"
)

// Options say how long a headline is and how it is marked.
type Options struct {
	minWords, maxWords, shortWord, maxFragments int
	start, stop, delimiter                      string
	whole                                       bool
}

var option = regexp.MustCompile(`^(?:"((?:[^"]|"")*)"|([^\s=]+))\s*=\s*(?:E?'((?:[^']|'')*)'|"((?:[^"]|"")*)"|([^\s'"][^\s,]*))`)

// ParseOptions reads a list such as MaxWords=10, StartSel="<em>".
func ParseOptions(text string) (*Options, error) {
	o := &Options{minWords: 15, maxWords: 35, shortWord: 3, start: "<b>", stop: "</b>", delimiter: " ... "}
	const separators = ", \t\n\v\f\r"
	for rest := strings.TrimLeft(text, separators); rest != ""; {
		m := option.FindStringSubmatch(rest)
		if m == nil {
			return nil, pgerr.New(pgerr.SyntaxError, `invalid parameter list format: "%s"`, text)
		}
		value := strings.NewReplacer(`''`, `'`, `\\`, `\`).Replace(m[3]) + strings.ReplaceAll(m[4], `""`, `"`) + m[5]
		if err := o.set(m[1]+m[2], value); err != nil {
			return nil, err
		}
		rest = strings.TrimLeft(rest[len(m[0]):], separators)
	}
	return o, o.check()
}

func (o *Options) set(name, value string) error {
	key := strings.ToLower(name)
	numbers := map[string]*int{"minwords": &o.minWords, "maxwords": &o.maxWords, "shortword": &o.shortWord, "maxfragments": &o.maxFragments}
	texts := map[string]*string{"startsel": &o.start, "stopsel": &o.stop, "fragmentdelimiter": &o.delimiter}
	switch {
	case numbers[key] != nil:
		n, err := strconv.ParseInt(strings.TrimSpace(value), 10, 32)
		if err != nil {
			return pgerr.New(pgerr.InvalidTextRepresentation, `invalid input syntax for type integer: "%s"`, value)
		}
		*numbers[key] = int(n)
	case texts[key] != nil:
		*texts[key] = value
	case key == "highlightall":
		switch strings.ToLower(value) {
		case "1", "on", "true", "t", "y", "yes":
			o.whole = true
		default:
			o.whole = false
		}
	default:
		return pgerr.New(pgerr.InvalidParameterValue, `unrecognized headline parameter: "%s"`, name)
	}
	return nil
}

func (o *Options) check() error {
	const maxMarkBytes = 1<<15 - 1
	var problem string
	switch {
	case max(len(o.start), len(o.stop), len(o.delimiter)) > maxMarkBytes:
		problem = "value for a headline marker is too long"
	case o.whole:
		return nil
	case o.minWords >= o.maxWords:
		problem = "MinWords must be less than MaxWords"
	case o.minWords <= 0:
		problem = "MinWords must be positive"
	case o.shortWord < 0:
		problem = "ShortWord must be >= 0"
	case o.maxFragments < 0:
		problem = "MaxFragments must be >= 0"
	default:
		return nil
	}
	return pgerr.New(pgerr.InvalidParameterValue, "%s", problem)
}
