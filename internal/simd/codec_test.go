package simd

import (
	"bytes"
	"encoding/binary"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestSwapReversesEachWord(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 0))
	for n := range 4 * lanes {
		var src, want []byte
		var largest uint32
		for range n {
			word := r.Uint32()
			src, want, largest = binary.BigEndian.AppendUint32(src, word), binary.LittleEndian.AppendUint32(want, word), max(largest, word<<1>>1)
		}
		for _, k := range Available {
			got := make([]byte, len(src))
			require.Equal(t, largest, k.Swap(got, src), k.Name)
			require.True(t, bytes.Equal(want, got), k.Name)
		}
	}
}

func TestDecimalsReadWhatTheyDescribe(t *testing.T) {
	var d Decimals
	values, length := d.Split([]byte("0, -9999.5,1e3,7.,0.125000000000000000000001,,12345,-0.25," + strings.Repeat(" ", 2*itemBytes)))
	if length == 0 {
		t.Skip("this CPU lacks the kernel")
	}
	missed := map[int]int{}
	for i, offset := range d.Missed {
		missed[i], values[i] = offset, -1
	}
	require.Equal(t, map[int]int{2: 11, 5: 45, 6: 46}, missed)
	require.Equal(t, []float32{0, -9999.5, -1, 7, 0.125, -1, -1, -0.25}, values)
	require.Equal(t, 58, length)
}
