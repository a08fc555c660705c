package datetime

import (
	_ "embed"
	"strconv"
	"strings"
	"sync"
	"time"
	_ "time/tzdata" // for hosts without a zone database

	"github.com/pgflat/pgflat/internal/pgerr"
)

//go:generate sh -c "unzip -Z1 $GOROOT/lib/time/zoneinfo.zip > zones.txt"
var (
	//go:embed zones.txt
	zoneNames string
	//go:embed abbreviations.txt
	abbreviationList string
)

// namedZones maps lower-case names to loaders. Only these names are ever handed to package time,
// which treats a name as a path.
var namedZones = sync.OnceValue(func() map[string]func() *Zone {
	zones := map[string]func() *Zone{}
	for name := range strings.FieldsSeq(zoneNames) {
		zones[strings.ToLower(name)] = sync.OnceValue(func() *Zone { return loadZone(name) })
	}
	return zones
})

func loadZone(name string) *Zone {
	location, err := time.LoadLocation(name)
	if err != nil {
		return nil
	}
	var periods []Period
	for at := (time.Time{}).In(location); at.Year() <= cycleEndYear; {
		abbreviation, offset := at.Zone()
		p := Period{int64(FromGo(at)) / Second, int32(offset), abbreviation, at.IsDST()}
		if n := len(periods); n == 0 || periods[n-1].Offset != p.Offset || periods[n-1].Abbreviation != abbreviation {
			periods = append(periods, p)
		}
		_, end := at.ZoneBounds()
		if end.IsZero() {
			break
		}
		if !end.After(at) { // package time ends a leap year's last period a day early
			end = at.Add(24 * time.Hour)
		}
		at = end
	}
	return newZone(name, periods)
}

// ZoneNames lists the zones of the database.
func ZoneNames() []string { return strings.Fields(zoneNames) }

// FindZone returns the zone with a name or POSIX specification, or nil.
func FindZone(name string) *Zone {
	if load := namedZones()[strings.ToLower(name)]; load != nil {
		return load()
	}
	if strings.HasPrefix(name, ":") { // which POSIX keeps for the names of files
		return nil
	}
	return parsePOSIX(strings.ToUpper(name))
}

// ZoneRef is a time zone as a value or an argument names it. With an abbreviation, it stands for
// what that meant in the zone at the time, whether or not it was in force. Without a zone, it is a
// fixed offset.
type ZoneRef struct {
	zone         *Zone
	abbreviation string
	offset       int32
	daylight     bool
}

var abbreviations = sync.OnceValue(func() map[string]func() ZoneRef {
	refs := map[string]func() ZoneRef{}
	_, list, _ := strings.Cut(abbreviationList, "\n")
	for line := range strings.Lines(list) {
		name, meaning, _ := strings.Cut(strings.TrimSpace(line), " ")
		refs[strings.ToLower(name)] = sync.OnceValue(func() ZoneRef {
			seconds, daylight := strings.CutSuffix(meaning, "D")
			if offset, err := strconv.ParseInt(seconds, 10, 32); err == nil {
				return ZoneRef{offset: int32(offset), daylight: daylight}
			}
			return ZoneRef{zone: FindZone(meaning), abbreviation: name}
		})
	}
	return refs
})

// FixedOffset returns the zone that is always at a UTC offset.
func FixedOffset(offset int32) ZoneRef { return ZoneRef{offset: offset} }

// Ref returns the reference to the zone itself.
func (z *Zone) Ref() ZoneRef { return ZoneRef{zone: z} }

// Abbreviation looks up a lower-case word, first among those that the session's zone has used.
func (s *Settings) Abbreviation(word string) (ref ZoneRef, found bool) {
	for _, p := range s.Zone.orUTC().meanings {
		switch {
		case !strings.EqualFold(p.Abbreviation, word):
		case found:
			return ZoneRef{zone: s.Zone, abbreviation: p.Abbreviation}, true
		default:
			ref, found = ZoneRef{offset: p.Offset, daylight: p.Daylight}, true
		}
	}
	if load := abbreviations()[word]; !found && load != nil {
		return load(), true
	}
	return ref, found
}

// LookupZone finds the zone that a function's argument names. An abbreviation wins over a zone.
func (s *Settings) LookupZone(name string) (ZoneRef, error) {
	if ref, ok := s.Abbreviation(strings.ToLower(name)); ok {
		return ref, nil
	}
	if zone := FindZone(name); zone != nil {
		return zone.Ref(), nil
	}
	return ZoneRef{}, unknownZone(name)
}

func unknownZone(name string) error {
	return pgerr.New(pgerr.InvalidParameterValue, `time zone "%s" not recognized`, name)
}

// Zone returns the zone in whose history the reference is resolved.
func (r ZoneRef) Zone() *Zone {
	if r.zone == nil {
		return fixedZone("", "", r.offset)
	}
	return r.zone
}

// Offset returns the UTC offset at an instant.
func (r ZoneRef) Offset(instant Timestamp) int32 {
	if offset, ok := r.meaning(instant); ok {
		return offset
	}
	return r.offset + r.zone.Offset(instant)
}

// LocalOffset returns the UTC offset at a reading of the clock.
func (r ZoneRef) LocalOffset(local Timestamp) int32 {
	inForce := r.zone.LocalOffset(local)
	if offset, ok := r.meaning(local.Shift(-inForce)); ok {
		return offset
	}
	return r.offset + inForce
}

// meaning finds the abbreviation's last use up to an instant or, failing that, its first.
func (r ZoneRef) meaning(instant Timestamp) (offset int32, ok bool) {
	if r.abbreviation == "" {
		return 0, false
	}
	for i, _ := r.zone.find(instant); i >= 0; i-- {
		if p := &r.zone.periods[i]; p.Abbreviation == r.abbreviation {
			return p.Offset, true
		}
	}
	for _, p := range r.zone.meanings {
		if p.Abbreviation == r.abbreviation {
			return p.Offset, true
		}
	}
	return 0, false
}
