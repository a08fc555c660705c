package substring

import (
	"math/bits"

	"github.com/pgflat/pgflat/internal/pgerr"
)

// CountOnes returns how many bits of the bytes are set.
func CountOnes(packed string) (n int64) {
	for _, b := range []byte(packed) {
		n += int64(bits.OnesCount8(b))
	}
	return n
}

// CheckBit fails unless set_bit can store value.
func CheckBit(value int32) error {
	if value != 0 && value != 1 {
		return pgerr.New(pgerr.InvalidParameterValue, "new bit must be 0 or 1")
	}
	return nil
}
