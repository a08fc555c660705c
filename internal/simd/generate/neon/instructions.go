package main

import (
	"fmt"
	"slices"
	"strings"
)

const (
	width = 16 // bytes in a register
	step  = 64 // bytes that one turn of most loops consumes
	parts = step / width
	lanes = step / 4
)

// The two kinds of register.
type (
	scalar int
	vector int
)

// spare may be overwritten by any helper.
const spare scalar = 15

func (r scalar) String() string { return fmt.Sprint("R", int(r)) }
func (v vector) String() string { return fmt.Sprint("V", int(v)) }

// An instruction takes its operands in Arm's order, the destination first.
type instruction func(registers ...vector)

// native is an instruction that Go's assembler knows.
func native(mnemonic, arrangement string) instruction {
	return func(registers ...vector) {
		var operands []string
		for _, v := range slices.Backward(registers) {
			operands = append(operands, v.String()+"."+arrangement)
		}
		emit("%s %s", mnemonic, strings.Join(operands, ", "))
	}
}

// encoded is one that it does not: its registers go into the fields Rd, Rn and Rm of the opcode.
func encoded(name string, opcode uint32) instruction {
	return func(registers ...vector) {
		word := opcode
		for i, v := range registers {
			word |= uint32(v) << []int{0, 5, 16}[i]
		}
		emit("WORD $0x%08x // %s %v", word, name, registers)
	}
}

var (
	and, or, xor = native("VAND", "B16"), native("VORR", "B16"), native("VEOR", "B16")
	andNot       = encoded("BIC.16B", 0x4e601c00)
	countBits    = native("VCNT", "B16")
	anyInCommon  = native("VCMTST", "B16")

	// On 32-bit integers, unless the name says otherwise.
	add, sub         = native("VADD", "S4"), native("VSUB", "S4")
	unsignedMax      = native("VUMAX", "S4")
	abs              = encoded("ABS.4S", 0x4ea0b800)
	multiplyAdd      = encoded("MLA.4S", 0x4ea09400)
	sumAcross        = encoded("ADDV.4S", 0x4eb1b800)
	maxAcross        = encoded("UMAXV.4S", 0x6eb0a800)
	addByteProducts  = encoded("SDOT.4S", 0x4e809400)
	evenHalves       = native("VUZP1", "H8")
	evenBytes        = native("VUZP1", "B16")
	toFloat, toWhole = encoded("SCVTF.4S", 0x4e21d800), encoded("FCVTNS.4S", 0x4e21a800)

	fadd, fsub = encoded("FADD.4S", 0x4e20d400), encoded("FSUB.4S", 0x4ea0d400)
	fmul       = encoded("FMUL.4S", 0x6e20dc00)
	fabs       = encoded("FABS.4S", 0x4ea0f800)
	fsqrt      = encoded("FSQRT.4S", 0x6ea1f800)
	aboveZero  = encoded("FCMGT.4S", 0x4ea0c800)
	belowZero  = encoded("FCMLT.4S", 0x4ea0e800)

	addDoubles, addPairOfDoubles = encoded("FADD.2D", 0x4e60d400), encoded("FADDP.2D", 0x7e70d800)
	multiplyAddDoubles           = native("VFMLA", "D2")

	// Each of these has a form for the lower half of the narrower register, and one for the upper.
	toDoubles  = [2]instruction{encoded("FCVTL.2D", 0x0e617800), encoded("FCVTL2.2D", 0x4e617800)}
	fromHalves = [2]instruction{encoded("FCVTL.4S", 0x0e217800), encoded("FCVTL2.4S", 0x4e217800)}
	toHalves   = [2]instruction{encoded("FCVTN.4H", 0x0e216800), encoded("FCVTN2.8H", 0x4e216800)}
)

func shiftRightSigned(v vector, bits uint32) {
	encoded(fmt.Sprintf("SSHR.4S #%d", bits), 0x4f000400|(64-bits)<<16)(v, v)
}

// load and store move one register, and advance the pointer.
func load(v vector, from scalar) { emit("VLD1.P %d(%v), [%v.B16]", width, from, v) }
func store(v vector, to scalar)  { emit("VST1.P [%v.B16], %d(%v)", v, width, to) }

// loadEverywhere copies 32 bits to every lane, and advances the pointer.
func loadEverywhere(v vector, from scalar) { emit("VLD1R.P 4(%v), [%v.S4]", from, v) }

func zero(first vector, count int) {
	for i := range vector(count) {
		xor(first+i, first+i, first+i)
	}
}

// setLanes gives each 32-bit lane of a register its own value.
func setLanes(v vector, values [4]uint32) {
	for lane, value := range values {
		emit("MOVD $%d, %v", value, spare)
		emit("VMOV %v, %v.S[%d]", spare, v, lane)
	}
}

// constant fills a register with a 32-bit pattern.
func constant(v vector, bits uint32) {
	emit("MOVD $%#x, %v", bits, spare)
	emit("VDUP %v, %v.S4", spare, v)
}
