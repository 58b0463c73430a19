package walk

import (
	"bytes"
	"cmp"
)

// checkUnlocked finds a file that git-crypt has encrypted, and that an Argo CD with the key reads in the clear.
func checkUnlocked(name string, data []byte) error {
	if bytes.HasPrefix(data, []byte("\x00GITCRYPT\x00")) {
		return notCheckedError(name + ", which git-crypt has locked")
	}
	return nil
}

// watched notes the first locked file that one build reads.
type watched struct {
	overlay
	locked error
}

func (w *watched) ReadFile(name string) ([]byte, error) {
	data, err := w.overlay.ReadFile(name)
	w.locked = cmp.Or(w.locked, checkUnlocked(name, data))
	return data, err
}
