package number

import (
	"math/bits"
	"unsafe"

	"github.com/pgflat/pgflat/functions"
	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/internal/types"
)

func integerRows[T types.Integer](t types.Of[T]) []functions.Builtin {
	shiftMask := int32(max(bitSize[T](), 32) - 1) // a smallint shifts as an integer does
	return append(functions.Comparisons(t.Name, t),
		functions.Strict2(t.Name+"pl", t, t, t, add[T]).Operator("+"),
		functions.Strict2(t.Name+"mi", t, t, t, subtract[T]).Operator("-"),
		functions.Strict2(t.Name+"mul", t, t, t, multiply[T]).Operator("*"),
		functions.Strict2(t.Name+"div", t, t, t, divide[T]).Operator("/"),
		functions.Strict2("mod", t, t, t, remainder[T]).Operator("%"),
		functions.Strict1(t.Name+"um", t, t, negate[T]).Operator("-"),
		functions.Pure1(t.Name+"up", t, t, identity[T]).Operator("+"),
		functions.Strict1("abs", t, t, abs[T]).Operator("@"),
		functions.Pure2(t.Name+"and", t, t, t, func(a, b T) T { return a & b }).Operator("&"),
		functions.Pure2(t.Name+"or", t, t, t, func(a, b T) T { return a | b }).Operator("|"),
		functions.Pure2(t.Name+"xor", t, t, t, func(a, b T) T { return a ^ b }).Operator("#"),
		functions.Pure1(t.Name+"not", t, t, func(a T) T { return ^a }).Operator("~"),
		functions.Pure2(t.Name+"shl", t, types.Int4, t, func(a T, n int32) T { return a << (n & shiftMask) }).Operator("<<"),
		functions.Pure2(t.Name+"shr", t, types.Int4, t, func(a T, n int32) T { return a >> (n & shiftMask) }).Operator(">>"),
	)
}

func divisorRows[T types.Integer](t types.Of[T]) []functions.Builtin {
	return []functions.Builtin{functions.Strict2("gcd", t, t, t, gcd[T]), functions.Strict2("lcm", t, t, t, lcm[T])}
}

func bitSize[T types.Integer]() int { return 8 * int(unsafe.Sizeof(T(0))) }

func integerName[T types.Integer]() string {
	return [...]string{"smallint", "integer", "bigint"}[bitSize[T]()/32]
}

func outOfRange[T types.Integer]() error {
	return pgerr.New(pgerr.NumericValueOutOfRange, "%s out of range", integerName[T]())
}

func add[T types.Integer](a, b T) (T, error) {
	if sum := a + b; (sum^a)&(sum^b) >= 0 {
		return sum, nil
	}
	return 0, outOfRange[T]()
}

func subtract[T types.Integer](a, b T) (T, error) {
	if difference := a - b; (a^b)&(a^difference) >= 0 {
		return difference, nil
	}
	return 0, outOfRange[T]()
}

func multiply[T types.Integer](a, b T) (T, error) {
	x, y := int64(a), int64(b)
	unsignedHigh, _ := bits.Mul64(uint64(x), uint64(y))
	high := int64(unsignedHigh) - x>>63&y - y>>63&x
	if product := x * y; high == product>>63 && int64(T(product)) == product {
		return T(product), nil
	}
	return 0, outOfRange[T]()
}

func divide[T types.Integer](a, b T) (T, error) {
	switch b {
	case 0:
		return 0, errDivisionByZero
	case -1:
		return negate(a)
	}
	return a / b, nil
}

func remainder[T types.Integer](a, b T) (T, error) {
	if b == 0 {
		return 0, errDivisionByZero
	}
	return a % b, nil
}

func negate[T types.Integer](a T) (T, error) { return subtract(0, a) }

func abs[T types.Integer](a T) (T, error) {
	if a < 0 {
		return negate(a)
	}
	return a, nil
}

func gcd[T types.Integer](a, b T) (T, error) {
	for b != 0 {
		a, b = b, a%b
	}
	return abs(a)
}

func lcm[T types.Integer](a, b T) (T, error) {
	if a == 0 || b == 0 {
		return 0, nil
	}
	divisor, err := gcd(a, b)
	if err != nil {
		return 0, err
	}
	product, err := multiply(a/divisor, b)
	if err != nil {
		return 0, err
	}
	return abs(product)
}
