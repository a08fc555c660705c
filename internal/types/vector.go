package types

// Vector is pgvector's vector: finite float32 components. Its modifier is the dimension.
var Vector = Define(Def[[]float32]{
	OID: 16385, ArrayOID: 16386, Name: "vector", Category: UserCategory, Extension: "vector",
})
