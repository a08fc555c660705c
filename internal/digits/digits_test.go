package digits

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strconv"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestAgreesWithFmt(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	values := []uint64{0, math.MaxUint64, 1 << 63}
	for power := uint64(1); power <= 1e18; power *= 10 {
		values = append(values, power-1, power, power+1)
	}
	for range 5000 {
		values = append(values, random.Uint64()>>random.IntN(64))
	}
	for _, n := range values {
		width := 1 + random.IntN(30)
		require.Equal(t, fmt.Sprintf("x%0*d", width, n), string(Append([]byte("x"), n, width)))
		require.Equal(t, strconv.FormatInt(int64(n), 10), string(AppendSigned(nil, int64(n))))
	}
}
