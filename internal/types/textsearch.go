package types

import (
	"bytes"
	"encoding/binary"
	"hash/maphash"
	"strconv"

	"github.com/pgflat/pgflat/internal/pgerr"
	"github.com/pgflat/pgflat/internal/raw"
	"github.com/pgflat/pgflat/internal/textsearch"
	"github.com/pgflat/pgflat/internal/textsearch/language"
)

// TSVector is a document as its lexemes and their positions.
var TSVector = Define(Def[textsearch.Vector]{
	OID: 3614, ArrayOID: 3643, Name: "tsvector", Category: UserCategory,
	ParseText:    func(_ *Context, text []byte) (textsearch.Vector, error) { return textsearch.ParseVector(string(text)) },
	AppendText:   func(_ *Context, dst []byte, v textsearch.Vector) []byte { return v.AppendText(dst) },
	ParseBinary:  parseBinaryTSVector,
	AppendBinary: appendBinaryTSVector,
	AppendKey:    func(dst []byte, v textsearch.Vector) []byte { return v.AppendKey(dst) },
	Hash:         func(v textsearch.Vector) uint64 { return maphash.String(hashSeed, string(v)) },
	Size:         func(v textsearch.Vector) int { return len(v) },
})

// TSQuery is a condition on the lexemes of a document.
var TSQuery = Define(Def[textsearch.Query]{
	OID: 3615, ArrayOID: 3645, Name: "tsquery", Category: UserCategory,
	ParseText:   func(_ *Context, text []byte) (textsearch.Query, error) { return textsearch.ParseQuery(string(text)) },
	AppendText:  func(_ *Context, dst []byte, q textsearch.Query) []byte { return q.Tree().AppendText(dst) },
	ParseBinary: parseBinaryTSQuery,
	AppendBinary: func(_ *Context, dst []byte, q textsearch.Query) []byte {
		return append(binary.BigEndian.AppendUint32(dst, uint32(q.Tree().Size())), q...)
	},
	AppendKey: func(dst []byte, q textsearch.Query) []byte { return q.AppendKey(dst) },
	Size:      func(q textsearch.Query) int { return len(q) },
})

// The OIDs of text search objects, written as their names.
var (
	RegConfig     = defineSearchObject(3734, 3735, "regconfig", language.Configurations)
	RegDictionary = defineSearchObject(3769, 3770, "regdictionary", language.Dictionaries)
)

func defineSearchObject(oid, arrayOID OID, name string, catalog language.Catalog) Of[OID] {
	return Define(storedAsInteger(Def[OID]{
		OID: oid, ArrayOID: arrayOID, Name: name, Category: NumericCategory,
		ParseText: func(ctx *Context, text []byte) (OID, error) {
			if string(text) == "-" {
				return 0, nil
			}
			if len(text) > 0 && len(bytes.Trim(text, "0123456789")) == 0 {
				return parseOID(ctx, text)
			}
			object, err := catalog.ByName(string(text))
			if err != nil {
				return 0, err
			}
			return object.OID, nil
		},
		AppendText: func(_ *Context, dst []byte, v OID) []byte {
			if v == 0 {
				return append(dst, '-')
			}
			if object, err := catalog.ByOID(v); err == nil {
				return append(dst, object.Name...)
			}
			return strconv.AppendUint(dst, uint64(v), 10)
		},
	}))
}

func appendBinaryTSVector(_ *Context, dst []byte, v textsearch.Vector) []byte {
	dst = binary.BigEndian.AppendUint32(dst, uint32(v.Len()))
	for lexeme, positions := range v.All() {
		dst = binary.BigEndian.AppendUint16(append(append(dst, lexeme...), 0), uint16(positions.Len()))
		for i := range positions.Len() {
			dst = binary.BigEndian.AppendUint16(dst, uint16(positions.At(i)))
		}
	}
	return dst
}

func parseBinaryTSVector(_ *Context, data []byte) (textsearch.Vector, error) {
	r := binaryReader{data: data}
	all := make([]textsearch.Occurrence, 0, 32)
	for count := r.unsigned(4); count > 0 && !r.short; count-- {
		lexeme := r.bytes(bytes.IndexByte(r.data, 0))
		if err := CheckEncoding(lexeme); err != nil {
			return "", err
		}
		if r.bytes(1); len(lexeme) == 0 && !r.short {
			return "", pgerr.New(pgerr.InvalidBinaryRepresentation, "invalid tsvector: empty lexeme")
		}
		o := textsearch.Occurrence{Lexeme: raw.String(lexeme)}
		positions := r.unsigned(2)
		if positions == 0 {
			all = append(all, o)
		}
		for ; positions > 0 && !r.short; positions-- {
			o.Position = textsearch.Position(r.unsigned(2))
			all = append(all, o)
		}
	}
	if err := r.finish(); err != nil {
		return "", err
	}
	return textsearch.NewVector(all)
}

func parseBinaryTSQuery(_ *Context, data []byte) (textsearch.Query, error) {
	r := binaryReader{data: data}
	size := int(r.int32())
	root, sound := textsearch.DecodeQuery(string(r.data))
	q, err := root.Encode()
	if err != nil {
		return "", err
	}
	if r.short || !sound || root.Size() != size {
		return "", pgerr.New(pgerr.InvalidBinaryRepresentation, "malformed tsquery")
	}
	for _, term := range root.Terms() {
		if err := CheckEncoding([]byte(term.Lexeme)); err != nil {
			return "", err
		}
	}
	return q, nil
}
