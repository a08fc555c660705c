package types

import (
	"encoding/binary"
	"hash/maphash"
	"math/bits"
	"math/rand/v2"
	"unsafe"
)

// Hashes differ between processes and are never stored.
var hashSeed = maphash.MakeSeed()

const nullHash = 0x5bd1e9955bd1e995

// mixHash folds h into a running hash and spreads it over all bits, so a Def's Hash need not.
func mixHash(running, h uint64) uint64 {
	hi, lo := bits.Mul64(bits.RotateLeft64(running, 23)^h^0xa0761d6478bd642f, 0x9e3779b97f4a7c15)
	return hi ^ lo
}

// stringKeys keep anyone from choosing strings that collide.
var stringKeys = [2]uint64{rand.Uint64(), rand.Uint64()}

// hashString spares a short string the calls into the runtime: two words that may overlap cover it.
func hashString(v string) uint64 {
	var first, last uint64
	switch n, b := len(v), unsafe.Slice(unsafe.StringData(v), len(v)); {
	case n > 16:
		return maphash.String(hashSeed, v)
	case n >= 8:
		first, last = binary.LittleEndian.Uint64(b), binary.LittleEndian.Uint64(b[n-8:])
	case n >= 4:
		first, last = uint64(binary.LittleEndian.Uint32(b)), uint64(binary.LittleEndian.Uint32(b[n-4:]))
	case n > 0:
		first, last = uint64(b[0])|uint64(b[n/2])<<8, uint64(b[n-1])
	}
	hi, lo := bits.Mul64(first^stringKeys[0], last^stringKeys[1])
	return hi ^ lo + uint64(len(v))
}
