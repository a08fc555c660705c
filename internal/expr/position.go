package expr

// Nowhere is the location of what stands in no text.
const Nowhere int32 = -1

// At records where e, which nothing else refers to yet, was written. It returns e.
func (e *Expr) At(location int32) *Expr {
	if location != Nowhere && (e.Position == 0 || location < e.Position) {
		e.Position = location + 1
	}
	return e
}

// CopyAt returns a copy of a shared node for one place that refers to it.
func (e *Expr) CopyAt(location int32) *Expr {
	clone := *e
	clone.Position = location + 1
	return &clone
}

// Location returns where the text of e starts.
func (e *Expr) Location() int32 {
	at := e.Position - 1
	if len(e.Args) > 0 {
		if first := e.Args[0].Location(); at == Nowhere || first != Nowhere && first < at {
			return first
		}
	}
	return at
}
