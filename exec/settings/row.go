package settings

import (
	"slices"
	"strconv"
	"strings"

	"github.com/pgflat/pgflat/internal/ident"
	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/internal/types"
	"github.com/pgflat/pgflat/sql/pgcatalog"
)

// setting is one row of the table. Its methods change it and return it, so that a row is one expression.
type setting struct {
	name, key, initial string
	// check validates a value, and returns it as SHOW prints it.
	check func(value string) (string, error)
	// apply, if set, makes a checked value take effect, and may refuse or respell it.
	apply func(v *Values, value string) (string, error)
	// refusal is set if a session may not change the setting.
	refusal func() error
	// mode is set for a mode of the current transaction, and finds its value.
	mode func(*Values) *string
	// identity is set for a setting that shows a part of the Identity.
	identity func(Identity) string
	// item is set if SET takes a list, and spells one of its members.
	item func(string) string

	// about has what pg_settings shows of the setting, and does not change.
	about pgcatalog.Setting
	scale scale

	isReported, affectsBinding, isFact bool
}

func (s *setting) show(v *Values) string {
	if s.mode != nil {
		return *s.mode(v)
	}
	if s.identity != nil && v.Identity.Session != nil {
		return s.identity(v.Identity)
	}
	if value, ok := v.text[s.key]; ok {
		return value
	}
	return s.initial
}

func (s *setting) invalid(value string) *pgerr.Error { return invalidValue(s.name, value) }

func invalidValue(name, value string) *pgerr.Error {
	return pgerr.New(pgerr.InvalidParameterValue, `invalid value for parameter "%s": "%s"`, name, value)
}

// Argument is one value in a SET statement.
type Argument struct {
	Text     string
	IsNumber bool
}

// Join returns the arguments of a SET statement as one value.
func Join(name string, arguments []Argument) (string, error) {
	row := byKey[strings.ToLower(name)]
	isList := row != nil && row.item != nil
	if !isList && len(arguments) > 1 {
		return "", pgerr.New(pgerr.InvalidParameterValue, "SET %s takes only one argument", name)
	}
	items := make([]string, len(arguments))
	for i, a := range arguments {
		if items[i] = a.Text; isList && !a.IsNumber {
			items[i] = row.item(a.Text)
		}
	}
	return strings.Join(items, ", "), nil
}

// text returns a setting that takes any value.
func text(name, initial string) *setting {
	check := func(value string) (string, error) { return value, nil }
	return &setting{name: name, key: strings.ToLower(name), initial: initial, check: check, about: pgcatalog.Setting{Type: "string", Context: "user"}}
}

// The times at which PostgreSQL lets a setting change, as the end of the message that refuses SET.
const (
	never     = ""
	atRestart = " without restarting the server"
	atReload  = " now"
)

// serverWide lets only the server's configuration change the setting.
func (s *setting) serverWide(when string) *setting {
	s.about.Context = map[string]string{never: "internal", atRestart: "postmaster", atReload: "sighup"}[when]
	s.refusal = func() error {
		return pgerr.New(pgerr.CantChangeRuntimeParam, `parameter "%s" cannot be changed%s`, s.name, when)
	}
	return s
}

// fixed returns a setting that has one value.
func fixed(name, value, when string) *setting {
	s := text(name, value).serverWide(when)
	if _, err := strconv.Atoi(value); err == nil {
		s.about.Type = "integer"
	} else if value == "on" || value == "off" {
		s.about.Type = "bool"
	}
	s.isFact = when == never
	return s.only()
}

func onOff(value string) (string, bool) {
	on, err := types.Bool.Def().ParseText(nil, []byte(value))
	if on {
		return "on", true
	}
	return "off", err == nil
}

func boolean(name, initial string) *setting {
	s := text(name, initial)
	s.about.Type = "bool"
	s.check = func(value string) (string, error) {
		if value, ok := onOff(value); ok {
			return value, nil
		}
		return "", pgerr.New(pgerr.InvalidParameterValue, `parameter "%s" requires a Boolean value`, name)
	}
	return s
}

// enum returns a setting with a list of choices. If on is one, other spellings of Booleans work too.
func enum(name, initial string, choices ...string) *setting {
	s := text(name, initial)
	s.about.Type, s.about.Choices = "enum", choices
	s.check = func(value string) (string, error) {
		if i := slices.IndexFunc(choices, func(choice string) bool { return strings.EqualFold(choice, value) }); i >= 0 {
			return choices[i], nil
		}
		if choice, ok := onOff(value); ok && slices.Contains(choices, "on") {
			return choice, nil
		}
		return "", s.invalid(value).WithHint("Available values: %s.", strings.Join(choices, ", "))
	}
	return s
}

// alias lets another word stand for a value.
func (s *setting) alias(word, value string) *setting {
	check := s.check
	s.check = func(given string) (string, error) {
		if strings.EqualFold(given, word) {
			return value, nil
		}
		return check(given)
	}
	return s
}

func (s *setting) applies(apply func(*Values, string) (string, error)) *setting {
	s.apply = apply
	return s
}

// stores keeps the value in a field of Values.
func (s *setting) stores(field func(*Values) *string) *setting {
	return s.applies(func(v *Values, value string) (string, error) {
		*field(v) = value
		return value, nil
	})
}

// isMode makes the setting a mode of the current transaction.
func (s *setting) isMode(field func(*Values) *string) *setting {
	s.mode = field
	return s.stores(field)
}

// only refuses every value but the initial one and those given, as the others would change results.
func (s *setting) only(others ...string) *setting {
	return s.applies(func(_ *Values, value string) (string, error) {
		if value != s.initial && !slices.Contains(others, value) {
			return "", pgerr.Unsupported(s.name + " = " + strconv.Quote(value))
		}
		return value, nil
	})
}

func (s *setting) list() *setting     { s.item = func(item string) string { return item }; return s }
func (s *setting) nameList() *setting { s.item = ident.Quote; return s }
func (s *setting) reported() *setting { s.isReported = true; return s }
func (s *setting) binding() *setting  { s.affectsBinding = true; return s }
