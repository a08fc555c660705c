package settings

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/pgflat/pgflat/internal/datetime"
	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/internal/textsearch/language"
	"github.com/pgflat/pgflat/internal/types"
)

var (
	notAlphanumeric = regexp.MustCompile(`[^a-z0-9]`)
	otherEncoding   = regexp.MustCompile(`^((latin|iso8859|win|windows)\d+|(euc|koi8|shiftjis)\w*|sjis|big5|gbk|gb18030|uhc|johab|muleinternal)$`)
	pathItem        = regexp.MustCompile(`^\s*(?:"((?:[^"]|"")*)"|([^\s,"][^\s,]*))\s*(,|$)`)
)

func encodingKey(name string) string {
	return notAlphanumeric.ReplaceAllString(strings.ToLower(name), "")
}

// IsUTF8 reports whether name is a spelling of the server's encoding.
func IsUTF8(name string) bool { return encodingKey(name) == "utf8" || encodingKey(name) == "unicode" }

func checkEncoding(_ *Values, name string) (string, error) {
	switch {
	case name == "UNICODE": // old versions of pgJDBC expect it back
		return name, nil
	case IsUTF8(name):
		return "UTF8", nil
	case encodingKey(name) == "sqlascii": // asks for no conversion
		return "SQL_ASCII", nil
	case otherEncoding.MatchString(encodingKey(name)):
		return "", pgerr.Unsupported("client_encoding = " + strconv.Quote(name))
	}
	return "", invalidValue("client_encoding", name)
}

// cleanName escapes what is not printable ASCII.
func cleanName(_ *Values, name string) (string, error) {
	var clean []byte
	for _, b := range []byte(types.TruncateName(name)) {
		if b < ' ' || b > '~' {
			clean = fmt.Appendf(clean, `\x%02x`, b)
		} else {
			clean = append(clean, b)
		}
	}
	return string(clean), nil
}

func checkSearchConfig(_ *Values, name string) (string, error) {
	configuration, err := language.Configurations.ByName(name)
	if err == nil {
		return "pg_catalog." + configuration.Name, nil
	}
	if pgerr.From(err).Code == pgerr.FeatureNotSupported {
		return "", err
	}
	return "", invalidValue("default_text_search_config", name)
}

func setSearchPath(v *Values, path string) (string, error) {
	v.SearchPath = nil
	for rest, more := path, strings.TrimSpace(path) != ""; more; {
		match := pathItem.FindStringSubmatch(rest)
		if match == nil {
			return "", invalidValue("search_path", path).WithDetail("List syntax is invalid.")
		}
		name := strings.ReplaceAll(match[1], `""`, `"`) + strings.ToLower(match[2])
		v.SearchPath = append(v.SearchPath, types.TruncateName(name))
		rest, more = rest[len(match[0]):], match[3] == ","
	}
	return path, nil
}

func setByteaOutput(v *Values, format string) (string, error) {
	v.Codec.EscapeBytea = format == "escape"
	return format, nil
}

func setFloatDigits(v *Values, value string) (string, error) {
	extra, err := strconv.Atoi(value)
	v.Codec.FewerFloatDigits = 1 - extra
	return value, err
}

func setDateStyle(v *Values, value string) (_ string, err error) {
	v.Codec.DateStyle, err = datetime.ParseDateStyle(value, v.Codec.DateStyle)
	return v.Codec.DateStyle.String(), err
}

func setIntervalStyle(v *Values, value string) (_ string, err error) {
	v.Codec.IntervalStyle, err = datetime.ParseIntervalStyle(value)
	return value, err
}

func setTimeZone(v *Values, value string) (_ string, err error) {
	v.Codec.Zone, err = datetime.ParseTimeZone(value)
	return v.Codec.Zone.String(), err
}

const restrictKinds = "restrict_nonsystem_relation_kind"

func restrictViews(v *Values, value string) (string, error) {
	v.RestrictViews = false
	for kind := range strings.FieldsFuncSeq(strings.ToLower(value), func(r rune) bool { return r == ',' || r == ' ' }) {
		if v.RestrictViews = v.RestrictViews || kind == "view"; kind != "view" && kind != "foreign-table" {
			return "", invalidValue(restrictKinds, value).WithDetail(`Unrecognized key word: "%s".`, kind)
		}
	}
	return value, nil
}
