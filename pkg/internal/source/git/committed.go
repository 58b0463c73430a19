package git

import "context"

// Committed returns the file at name as HEAD has it. It is not found outside a work tree, or before the first commit.
func Committed(ctx context.Context, name string) (data []byte, found bool) {
	top, within, inWorkTree := Locate(name)
	if !inWorkTree {
		return nil, false
	}
	data, err := Repository{Dir: top}.Run(ctx, nil, "cat-file", "blob", "HEAD:"+within)
	return data, err == nil
}

// IsCommitted reports whether HEAD has a file at name.
func IsCommitted(ctx context.Context, name string) bool {
	_, found := Committed(ctx, name)
	return found
}
