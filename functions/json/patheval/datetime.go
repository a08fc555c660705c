package patheval

import (
	"cmp"
	"strings"

	"github.com/pgflat/pgflat/functions/format"
	"github.com/pgflat/pgflat/internal/datetime"
	"github.com/pgflat/pgflat/internal/jsonb"
	"github.com/pgflat/pgflat/internal/jsonpath"
	"github.com/pgflat/pgflat/internal/jsontext"
	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/internal/types"
)

// moment is a value of one of the date and time types. Of date and time it holds those that its type
// has, as the clocks read at offset.
type moment struct {
	typ    *types.Type
	date   datetime.Date
	time   datetime.Time
	offset int32
}

func hasDate(t *types.Type) bool { return !t.Is(types.Time) && !t.Is(types.TimeTZ) }
func hasZone(t *types.Type) bool { return t.Is(types.TimestampTZ) || t.Is(types.TimeTZ) }

// local returns the reading of the clock.
func (m moment) local() datetime.Timestamp {
	switch m.date {
	case datetime.DateInfinity:
		return datetime.TimestampInfinity
	case datetime.DateMinusInfinity:
		return datetime.TimestampMinusInfinity
	}
	return datetime.Join(int(m.date), m.time)
}

func (m moment) instant() datetime.Timestamp { return m.local().Shift(-m.offset) }

func momentAt(t *types.Type, local datetime.Timestamp, offset int32) moment {
	if !local.Finite() {
		return moment{typ: t, date: local.Date()}
	}
	return moment{t, local.Date(), local.Time(), offset}
}

func (e *Evaluator) inSessionZone(instant datetime.Timestamp) moment {
	if !instant.Finite() {
		return momentAt(types.TimestampTZ.Type, instant, 0)
	}
	offset := e.Env.Zone.Offset(instant)
	return momentAt(types.TimestampTZ.Type, instant.Shift(offset), offset)
}

// Moment returns a SQL value as an item, if it is a date or time.
func Moment(c *types.Column, row int) (Item, bool) {
	switch t := c.Type.Underlying(); t.OID {
	case types.Date.OID:
		return moment{typ: t, date: types.Values[datetime.Date](c)[row]}.item(), true
	case types.Time.OID:
		return moment{typ: t, time: types.Values[datetime.Time](c)[row]}.item(), true
	case types.TimeTZ.OID:
		v := types.Values[datetime.TimeTZ](c)[row]
		return moment{typ: t, time: v.Time, offset: v.Offset}.item(), true
	case types.Timestamp.OID, types.TimestampTZ.OID:
		return momentAt(t, types.Values[datetime.Timestamp](c)[row], 0).item(), true
	}
	return Item{}, false
}

func (m moment) item() Item {
	iso := datetime.Settings{DateStyle: datetime.XSD}
	if m.typ.Is(types.TimestampTZ) {
		iso.Zone = datetime.FixedOffset(m.offset).Zone()
	}
	return Item{jsonb.String(m.format(&iso)), &m}
}

func (m moment) format(s *datetime.Settings) string {
	switch m.typ.OID {
	case types.Date.OID:
		return string(s.AppendDate(nil, m.date))
	case types.Time.OID:
		return string(datetime.AppendTime(nil, m.time))
	case types.TimeTZ.OID:
		return string(s.AppendTimeTZ(nil, datetime.TimeTZ{Time: m.time, Offset: m.offset}))
	case types.Timestamp.OID:
		return string(s.AppendTimestamp(nil, m.local()))
	}
	return string(s.AppendTimestampTZ(nil, m.instant()))
}

// SQLText returns a scalar as the SQL type that it corresponds to would print it.
func (it Item) SQLText(ctx *types.Context) string {
	switch it.kind() {
	case momentKind:
		return it.moment.format(&ctx.Settings)
	case jsontext.Boolean:
		return it.Value.Text()[:1]
	}
	return it.Value.Text()
}

// isoTemplates returns the templates that text could match, in the order in which they are tried.
func isoTemplates(text string) []string {
	beforeColon, _, timed := strings.Cut(text, ":")
	switch {
	case !timed:
		return []string{`yyyy-mm-dd`}
	case !strings.Contains(beforeColon, "-"):
		return timeTemplates
	case strings.Contains(beforeColon, "T"):
		return joinedTemplates
	}
	return spacedTemplates
}

var timeTemplates, spacedTemplates, joinedTemplates = timesAfter(""), timesAfter("yyyy-mm-dd "), timesAfter(`yyyy-mm-dd"T"`)

func timesAfter(date string) []string {
	return []string{date + "HH24:MI:SS.USTZ", date + "HH24:MI:SSTZ", date + "HH24:MI:SS.US", date + "HH24:MI:SS"}
}

var methodTypes = map[jsonpath.Op]*types.Type{
	jsonpath.Date: types.Date.Type, jsonpath.Time: types.Time.Type, jsonpath.TimeTZ: types.TimeTZ.Type,
	jsonpath.Timestamp: types.Timestamp.Type, jsonpath.TimestampTZ: types.TimestampTZ.Type,
}

func (e *Evaluator) datetime(n *jsonpath.Node, it Item) (_ Item, err error) {
	const code = pgerr.InvalidArgumentForSQLJSONDatetimeFunction
	if it.kind() != jsontext.String {
		return it, errInapplicable(code, n, "a string")
	}
	text := it.Value.Text()
	if n.Op == jsonpath.Datetime && len(n.Args) > 0 {
		m, err := e.parseMoment(text, n.Args[0].Value.Text())
		if err != nil {
			return it, err
		}
		return m.item(), nil
	}
	precision := int32(datetime.MaxPrecision)
	if len(n.Args) > 0 {
		if precision, err = argument(n, 0, code, "time precision"); err != nil {
			return it, err
		}
	}
	m, ok := e.parseISO(text)
	if to := methodTypes[n.Op]; ok && to != nil {
		if m, ok, err = e.cast(m, to); err != nil {
			return it, err
		}
	}
	if ok {
		return m.round(min(precision, datetime.MaxPrecision)).item(), nil
	}
	unrecognized := pgerr.New(code, `%s format is not recognized: "%s"`, n.Op, text)
	if n.Op == jsonpath.Datetime {
		unrecognized.Hint = "Use a datetime template argument to specify the input data format."
	}
	return it, suppressible{unrecognized}
}

func (e *Evaluator) parseISO(text string) (moment, bool) {
	for _, template := range isoTemplates(text) {
		if m, err := e.parseMoment(text, template); err == nil {
			return m, true
		}
	}
	return moment{}, false
}

func (e *Evaluator) parseMoment(text, template string) (moment, error) {
	p, err := format.ParseStandard(&e.Env.Settings, text, template)
	switch {
	case err != nil:
		return moment{}, suppressible{err}
	case p.HasZone && !p.HasTime:
		return moment{}, fault(pgerr.InvalidDatetimeFormat, "datetime format is zoned but not timed")
	case !p.HasDate && !p.HasTime:
		return moment{}, fault(pgerr.InvalidDatetimeFormat, "datetime format is not dated and not timed")
	case p.HasDate && p.HasZone:
		return moment{types.TimestampTZ.Type, p.Date, p.Time, p.Offset}, nil
	case p.HasDate && p.HasTime:
		return moment{types.Timestamp.Type, p.Date, p.Time, 0}, nil
	case p.HasDate:
		return moment{typ: types.Date.Type, date: p.Date}, nil
	case p.HasZone:
		return moment{types.TimeTZ.Type, 0, p.Time, p.Offset}, nil
	}
	return moment{typ: types.Time.Type, time: p.Time}, nil
}

func (m moment) round(precision int32) moment {
	if m.typ.Is(types.Timestamp) || m.typ.Is(types.TimestampTZ) {
		return momentAt(m.typ, m.local().Round(precision), m.offset)
	}
	m.time = m.time.Round(precision)
	return m
}

// cast converts m as SQL would, and reports false where SQL has no such cast.
func (e *Evaluator) cast(m moment, to *types.Type) (_ moment, ok bool, _ error) {
	switch from := m.typ; {
	case from.Is(to):
		return m, true, nil
	case hasDate(to) && !hasDate(from), !hasDate(to) && from.Is(types.Date), to.Is(types.TimeTZ) && from.Is(types.Timestamp):
		return m, false, nil
	case hasZone(from) != hasZone(to) && !e.UseZone:
		return m, false, pgerr.New(pgerr.FeatureNotSupported, "cannot convert value from %s to %s without time zone usage", from.Name, to.Name).
			WithHint("Use *_tz() function for time zone support.")
	case from.Is(types.TimestampTZ):
		m = e.inSessionZone(m.instant())
	case to.Is(types.TimestampTZ) && m.date.Finite():
		m.offset = e.Env.Zone.LocalOffset(m.local())
	case to.Is(types.TimeTZ):
		m.offset = e.Env.Zone.LocalOffset(datetime.Join(int(e.Env.LocalNow().Date()), m.time))
	}
	if m.typ = to; !hasZone(to) {
		m.offset = 0
	}
	if !hasDate(to) {
		m.date = 0
	} else if to.Is(types.Date) {
		m.time = 0
	}
	return m, true, nil
}

func (e *Evaluator) compareMoments(op jsonpath.Op, a, b moment) (_ truth, err error) {
	switch {
	case hasDate(a.typ) != hasDate(b.typ):
		return isUnknown, nil
	case hasZone(a.typ) && !hasZone(b.typ):
		b, _, err = e.cast(b, a.typ)
	case hasZone(b.typ) && !hasZone(a.typ):
		a, _, err = e.cast(a, b.typ)
	}
	order := cmp.Compare(a.instant(), b.instant())
	if order == 0 && !hasDate(a.typ) {
		order = cmp.Compare(b.offset, a.offset)
	}
	return holds(op, order), err
}
