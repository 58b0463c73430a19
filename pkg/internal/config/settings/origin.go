package settings

import (
	"context"
	"path/filepath"
	"slices"

	"github.com/aicr-bundler/aicr/pkg/internal/yamldoc"
)

// Origin tells the settings that were typed from those of a settings file. A rerun needs that, since
// a setting that has left the file was removed on purpose, and one that is no longer typed may be forgotten.
type Origin struct {
	Typed Flags
	// File is the settings file of the run's output folder, if it has one, and Saved is what that holds after the run.
	File  string
	Saved Flags
	// IsRead is true if the run took its settings from File.
	IsRead bool
	// Taken is what the run took from a settings file, whichever folder that is for.
	Taken Taken
}

type originKey struct{}

// WithOrigin is for a command line. In a run from any other program, all settings count as typed.
func WithOrigin(ctx context.Context, origin Origin) context.Context {
	return context.WithValue(ctx, originKey{}, origin)
}

// OriginOf returns what WithOrigin was given, or else the origin of a run in which flags are typed.
func OriginOf(ctx context.Context, flags Flags) Origin {
	if origin, found := ctx.Value(originKey{}).(Origin); found {
		return origin
	}
	return Origin{Typed: flags}
}

// Flags returns the file's settings for aicr bundle.
func (f File) Flags() Flags {
	flags := Flags{}
	for _, s := range f.Beside(Bundle, nil) {
		flags[s.Flag()] = append(flags[s.Flag()], s.Value)
	}
	return flags
}

// FlagsIn is Flags for the text of a settings file, as far as that can be read.
func FlagsIn(name string, text []byte) Flags {
	file, _ := parse(name, yamldoc.Normalize(text))
	return file.Flags()
}

// WritesTo reports whether the flags name that folder as their output.
func (f Flags) WritesTo(dir string) bool { return f.names("output", dir) }

// AreForOtherThan reports whether the flags name both another input and another output than the saved ones do.
func (f Flags) AreForOtherThan(saved Flags) bool {
	inputs := slices.Concat(f["recipe"], f["site"])
	return len(inputs) > 0 && len(f["output"]) > 0 && len(saved["output"]) > 0 && len(saved["recipe"])+len(saved["site"]) > 0 &&
		!saved.WritesTo(f["output"][0]) && !saved.names("recipe", inputs[0]) && !saved.names("site", inputs[0])
}

func (f Flags) names(flag, name string) bool {
	absolute := func(name string) string {
		path, _ := filepath.Abs(name) // without a working directory, no run gets far
		return path
	}
	return len(f[flag]) > 0 && absolute(f[flag][0]) == absolute(name)
}
