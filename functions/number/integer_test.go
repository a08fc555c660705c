package number

import (
	"math/big"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/pgflat/pgflat/internal/types"
)

func TestIntegersAreExactOrFail(t *testing.T) {
	t.Run("int2", checkIntegers[int16])
	t.Run("int4", checkIntegers[int32])
	t.Run("int8", checkIntegers[int64])
}

// checkIntegers tries every pair of values beside the powers of two at which results overflow.
func checkIntegers[T types.Integer](t *testing.T) {
	var values []T
	for _, shift := range []int{0, 2, bitSize[T]()/2 - 1, bitSize[T]() / 2, bitSize[T]() - 2, bitSize[T]() - 1} {
		power := T(1) << shift
		values = append(values, power-1, power, power+1, 1-power, -power, -1-power)
	}
	operations := map[string]struct {
		checked func(a, b T) (T, error)
		exact   func(result, a, b *big.Int) *big.Int
	}{
		"+":   {add[T], (*big.Int).Add},
		"-":   {subtract[T], (*big.Int).Sub},
		"*":   {multiply[T], (*big.Int).Mul},
		"/":   {divide[T], (*big.Int).Quo},
		"%":   {remainder[T], (*big.Int).Rem},
		"gcd": {gcd[T], func(result, a, b *big.Int) *big.Int { return result.GCD(nil, nil, a, b) }},
	}
	for name, operation := range operations {
		for _, a := range values {
			for _, b := range values {
				got, err := operation.checked(a, b)
				if b == 0 && (name == "/" || name == "%") {
					require.ErrorIs(t, err, errDivisionByZero)
					continue
				}
				want := operation.exact(new(big.Int), big.NewInt(int64(a)), big.NewInt(int64(b)))
				if want.IsInt64() && want.Int64() == int64(T(want.Int64())) {
					require.NoError(t, err, "%d %s %d", a, name, b)
					require.Equal(t, want.Int64(), int64(got), "%d %s %d", a, name, b)
				} else {
					require.Equal(t, outOfRange[T](), err, "%d %s %d", a, name, b)
				}
			}
		}
	}
}
