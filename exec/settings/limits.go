package settings

import (
	"math"
	"strings"

	"github.com/pgflat/pgflat/internal/limit"
	"github.com/pgflat/pgflat/internal/pgerr"
)

const queryMemoryName = "pgflat.max_query_memory"

// queryShare is the part of the server's memory that one session gets by default. An array that
// doubles needs three times what it holds.
const queryShare = 4

// limits lists the bounds on memory and nesting.
func limits() []*setting {
	rows := []*setting{integer(queryMemoryName, defaultQueryMemory(), kilobytes, 1<<10, math.MaxInt32).applies(setQueryMemory)}
	for _, l := range limit.All {
		sc := plain
		if l.InBytes {
			sc = kilobytes
		}
		unit := int64(sc.base.size)
		row := integer(l.Name, sc.format(int64(l.Default)/unit), sc, int64(l.Least)/unit, int64(l.Most)/unit)
		rows = append(rows, row.serverWide(atRestart).applies(func(_ *Values, value string) (string, error) {
			n, err := sc.parse(l.Name, value)
			l.Set(int(n * unit))
			return value, err
		}))
	}
	return rows
}

func defaultQueryMemory() string {
	return kilobytes.format(int64(limit.Memory.Get()/queryShare) >> 20 << 10)
}

func setQueryMemory(v *Values, value string) (string, error) {
	n, err := kilobytes.parse(queryMemoryName, value)
	if v.QueryMemory = int(n << 10); v.mostQueryMemory > 0 && v.QueryMemory > v.mostQueryMemory {
		return "", pgerr.New(pgerr.InsufficientPrivilege, `permission denied to set parameter "%s"`, queryMemoryName).
			WithDetail("A session may not raise it above the server's value, %s.", kilobytes.format(int64(v.mostQueryMemory>>10)))
	}
	return value, err
}

// configure is Set for the server's configuration. The memory of a query follows that of the
// server until it is given itself, and is then the most that a session may ask for.
func (s *Settings) configure(a Assignment) error {
	v := *s.current
	v.mostQueryMemory = 0
	v.queryMemoryGiven = v.queryMemoryGiven || strings.EqualFold(a.Name, queryMemoryName)
	s.Mark = Mark{&v, &v}
	err := s.Set(a.Name, a.Value, false)
	if err == nil && !v.queryMemoryGiven {
		err = s.Set(queryMemoryName, defaultQueryMemory(), false)
	}
	s.lasting.mostQueryMemory = s.lasting.QueryMemory
	return err
}
