package types

import (
	"hash/maphash"
	"math/bits"
)

// Hashes differ between processes and are never stored.
var hashSeed = maphash.MakeSeed()

const nullHash = 0x5bd1e9955bd1e995

// mixHash folds h into a running hash and spreads it over all bits, so a Def's Hash need not.
func mixHash(running, h uint64) uint64 {
	hi, lo := bits.Mul64(bits.RotateLeft64(running, 23)^h^0xa0761d6478bd642f, 0x9e3779b97f4a7c15)
	return hi ^ lo
}
