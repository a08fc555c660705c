package number

import (
	"math"

	"github.com/pgflat/pgflat/functions"
	"github.com/pgflat/pgflat/internal/floatmath"
	"github.com/pgflat/pgflat/internal/types"
)

const radiansPerDegree = math.Pi / 180

var trigonometry = []functions.Builtin{
	functions.Rowwise("pi", nil, types.Float8, func(functions.Row) (float64, error) { return math.Pi, nil }),
	boundedFunction("degrees", func(x float64) float64 { return x / radiansPerDegree }),
	boundedFunction("radians", func(x float64) float64 { return x * radiansPerDegree }),

	ofAngle("sin", floatmath.Sin),
	ofAngle("cos", floatmath.Cos),
	ofAngle("tan", floatmath.Tan),
	ofAngle("cot", func(x float64) float64 { return 1 / floatmath.Tan(x) }),
	ofRatio("asin", floatmath.Asin),
	ofRatio("acos", floatmath.Acos),
	totalFunction("atan", floatmath.Atan),
	functions.Pure2("atan2", types.Float8, types.Float8, types.Float8, floatmath.Atan2),

	ofAngle("sind", sind),
	ofAngle("cosd", cosd),
	ofAngle("tand", func(x float64) float64 { return unsignedZero(sind(x) / cosd(x)) }),
	ofAngle("cotd", func(x float64) float64 { return unsignedZero(cosd(x) / sind(x)) }),
	ofRatio("asind", asind),
	ofRatio("acosd", acosd),
	totalFunction("atand", func(x float64) float64 { return atan2d(x, 1) }),
	functions.Pure2("atan2d", types.Float8, types.Float8, types.Float8, atan2d),

	totalFunction("sinh", floatmath.Sinh),
	totalFunction("cosh", floatmath.Cosh),
	totalFunction("tanh", floatmath.Tanh),
	totalFunction("asinh", floatmath.Asinh),
	within(1, math.Inf(1), "acosh", floatmath.Acosh),
	ofRatio("atanh", math.Atanh),
}

// within returns f, defined from lowest to highest and for NaN.
func within(lowest, highest float64, name string, f func(float64) float64) functions.Builtin {
	return partialFunction(name, func(x float64) (float64, error) {
		if x < lowest || x > highest {
			return 0, errDomain
		}
		return f(x), nil
	})
}

func ofAngle(name string, f func(float64) float64) functions.Builtin {
	return within(-math.MaxFloat64, math.MaxFloat64, name, f)
}

func ofRatio(name string, f func(float64) float64) functions.Builtin { return within(-1, 1, name, f) }

func unsignedZero(x float64) float64 {
	if x == 0 {
		return 0
	}
	return x
}

// The functions in degrees are exact at 30, 45 and 60, because they are scaled by their own value there.
var (
	sin30     = floatmath.Sin(toRadians(30))
	versine60 = 1 - floatmath.Cos(toRadians(60))
	asinHalf  = floatmath.Asin(0.5)
	acosHalf  = floatmath.Acos(0.5)
)

func toRadians(degrees float64) float64 { return degrees * radiansPerDegree }

func sindTo30(x float64) float64 { return floatmath.Sin(toRadians(x)) / sin30 / 2 }

func cosdTo60(x float64) float64 { return 1 - (1-floatmath.Cos(toRadians(x)))/versine60/2 }

// firstQuadrant reflects an angle into 0 to 90 degrees, and gives the signs of its sine and cosine.
func firstQuadrant(x float64) (angle, sineSign, cosineSign float64) {
	angle, sineSign, cosineSign = math.Mod(x, 360), 1, 1
	if angle < 0 {
		angle, sineSign = -angle, -1
	}
	if angle > 180 {
		angle, sineSign = 360-angle, -sineSign
	}
	if angle > 90 {
		angle, cosineSign = 180-angle, -1
	}
	return angle, sineSign, cosineSign
}

func sind(x float64) float64 {
	angle, sign, _ := firstQuadrant(x)
	if angle <= 30 {
		return sign * sindTo30(angle)
	}
	return sign * cosdTo60(90-angle)
}

func cosd(x float64) float64 {
	angle, _, sign := firstQuadrant(x)
	if angle <= 60 {
		return sign * cosdTo60(angle)
	}
	return sign * sindTo30(90-angle)
}

func asind(x float64) float64 {
	if math.Abs(x) > 0.5 {
		return math.Copysign(90-acosd(math.Abs(x)), x)
	}
	return floatmath.Asin(x) / asinHalf * 30
}

func acosd(x float64) float64 {
	if x > 0.5 {
		return float64(floatmath.Acos(x) / acosHalf * 60)
	}
	return 90 - float64(asind(x))
}

func atan2d(y, x float64) float64 { return floatmath.Atan2(y, x) / (math.Pi / 4) * 45 }
