package script

import (
	"errors"
	"fmt"
	"os/exec"
	"regexp"
	"strings"
)

// argumentPart matches one of the pieces that make up an argument when they touch.
var argumentPart = regexp.MustCompile("^(?:'(?:[^'\\\\]|\\\\.|'')*'|\"(?:[^\"]|\"\")*\"|`[^`]*`|:|[^\\s'\"`:\\\\]+)")

var unescape = strings.NewReplacer(`''`, `'`, `\'`, `'`, `\\`, `\`, `\n`, "\n", `\r`, "\r", `\t`, "\t")

// arguments splits what follows a command's name, up to the next command, which it returns as the
// rest. As in psql, double quotes stay part of an argument.
func (s *session) arguments(text string) (args []string, rest string, err error) {
	for touching := false; ; touching = true {
		if trimmed := strings.TrimLeft(text, " \t\r\n\f"); trimmed != text {
			text, touching = trimmed, false
		}
		if text == "" || text[0] == '\\' {
			return args, strings.TrimPrefix(text, `\\`), nil
		}
		value, length := s.variables.expand(text)
		if length == 0 {
			part := argumentPart.FindString(text)
			if value, err = s.evaluate(part); err != nil {
				return nil, "", err
			}
			length = len(part)
		}
		if !touching {
			args = append(args, "")
		}
		args[len(args)-1] += value
		text = text[length:]
	}
}

func (s *session) evaluate(part string) (string, error) {
	switch {
	case part == "":
		return "", errors.New("unterminated quoted string")
	case part[0] == '\'':
		return unescape.Replace(part[1 : len(part)-1]), nil
	case part[0] == '`' && !s.source().skipping():
		shell := exec.CommandContext(s.ctx, "sh", "-c", part[1:len(part)-1])
		shell.Stderr = s.log
		output, err := shell.Output()
		if err != nil {
			return "", fmt.Errorf("%s: %w", part, err)
		}
		return strings.TrimSuffix(string(output), "\n"), nil
	}
	return part, nil
}

// asName reads an argument that names something, which may be in double quotes.
func asName(arg string) string {
	arg = strings.TrimRight(arg, ";")
	if len(arg) < 2 || arg[0] != '"' || arg[len(arg)-1] != '"' {
		return arg
	}
	return strings.ReplaceAll(arg[1:len(arg)-1], `""`, `"`)
}
