package types

import "github.com/pgflat/pgflat/internal/pgerr"

// Unknown is the type of a quoted literal or parameter until its context decides.
var Unknown = Define(storedAsText(Def[string]{OID: 705, Name: "unknown", Category: UnknownCategory, Len: -2}))

// Void is the result of a function that is called for its effect.
var Void = Define(Def[struct{}]{
	OID: 2278, Name: "void", Category: PseudoCategory, Len: 4,
	ParseText:    func(*Context, []byte) (struct{}, error) { return struct{}{}, nil },
	ParseBinary:  func(*Context, []byte) (struct{}, error) { return struct{}{}, nil },
	AppendText:   func(_ *Context, dst []byte, _ struct{}) []byte { return dst },
	AppendBinary: func(_ *Context, dst []byte, _ struct{}) []byte { return dst },
})

// Trigger is the result type of a function that only a trigger can call.
var Trigger = definePolymorphic[struct{}](2279, "trigger").Type

// The polymorphic types appear only in signatures; the binder replaces them with actual types.
var (
	Any                   = definePolymorphic[struct{}](2276, "any").Type
	AnyElement            = definePolymorphic[struct{}](2283, "anyelement").Type
	AnyNonArray           = definePolymorphic[struct{}](2776, "anynonarray").Type
	AnyCompatible         = definePolymorphic[struct{}](5077, "anycompatible").Type
	AnyCompatibleNonArray = definePolymorphic[struct{}](5079, "anycompatiblenonarray").Type
	AnyEnum               = definePolymorphic[Enum](3500, "anyenum")
	AnyArray              = definePolymorphic[Array](2277, "anyarray")
	AnyCompatibleArray    = definePolymorphic[Array](5078, "anycompatiblearray")
)

func definePolymorphic[T any](oid OID, name string) Of[T] {
	refuse := func(*Context, []byte) (none T, err error) {
		return none, pgerr.New(pgerr.FeatureNotSupported, "cannot accept a value of type %s", name)
	}
	return Define(Def[T]{OID: oid, Name: name, Category: PseudoCategory, ParseText: refuse, ParseBinary: refuse})
}
