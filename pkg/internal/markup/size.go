package markup

import "fmt"

// Size words a number of bytes, in powers of 1000.
func Size(bytes int64) string {
	if bytes < 1000 {
		return fmt.Sprintf("%d B", bytes)
	}
	size, units := float64(bytes)/1000, "kMGT"
	for ; size >= 999.95 && len(units) > 1; units = units[1:] {
		size /= 1000
	}
	return fmt.Sprintf("%.1f %cB", size, units[0])
}
