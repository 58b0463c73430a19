package markup

import (
	"strconv"
	"strings"
)

// Annotation is a message that a GitHub workflow shows beside a file, if it names one.
type Annotation struct {
	// Level is error, warning or notice.
	Level, Title, Message string
	File                  string
	Line                  int
}

// String returns the workflow's command, as one line.
func (a Annotation) String() string {
	data := strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A")
	property := strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A", ":", "%3A", ",", "%2C")
	properties := "title=" + property.Replace(a.Title)
	if a.File != "" {
		properties += ",file=" + property.Replace(a.File)
	}
	if a.Line > 0 {
		properties += ",line=" + strconv.Itoa(a.Line)
	}
	return "::" + a.Level + " " + Inert(properties) + "::" + data.Replace(Inert(a.Message)) + "\n"
}
