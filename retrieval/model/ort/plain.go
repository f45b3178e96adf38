//go:build !(cgo && ORT)

package ort

// Open returns [ErrNotBuilt]. hugot's pure-Go backend is not a fallback: it is 20 to 75
// times slower, and tokenizes some texts differently.
func Open(Device) (*Runtime, error) { return nil, ErrNotBuilt }
