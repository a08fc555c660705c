// Package random is the generator behind random(). It is xoroshiro128**, seeded and scaled as in
// PostgreSQL, so that setseed starts the same sequence in both.
//
// Invariant: all of a Source's state is in its value, so one session's draws do not move another's
// sequence.
package random

import (
	"math/bits"
	"math/rand/v2"
)

// Source is one session's sequence. Its zero value seeds itself at the first draw.
type Source struct{ s0, s1 uint64 }

// Seed restarts the sequence.
func (s *Source) Seed(seed uint64) {
	splitMix := func() uint64 {
		seed += 0x9e3779b97f4a7c15
		v := (seed ^ seed>>30) * 0xbf58476d1ce4e5b9
		v = (v ^ v>>27) * 0x94d049bb133111eb
		return v ^ v>>31
	}
	s.s0, s.s1 = splitMix(), splitMix()
}

func (s *Source) next() uint64 {
	if *s == (Source{}) {
		s.Seed(rand.Uint64())
	}
	v, mixed := bits.RotateLeft64(s.s0*5, 7)*9, s.s0^s.s1
	s.s0, s.s1 = bits.RotateLeft64(s.s0, 24)^mixed^mixed<<16, bits.RotateLeft64(mixed, 37)
	return v
}

// Float64 draws from [0, 1).
func (s *Source) Float64() float64 { return float64(s.next()>>12) / (1 << 52) }

// UpTo draws from 0 to limit inclusive.
func (s *Source) UpTo(limit uint64) uint64 {
	if limit == 0 {
		return 0
	}
	for {
		if v := s.next() >> bits.LeadingZeros64(limit); v <= limit {
			return v
		}
	}
}
