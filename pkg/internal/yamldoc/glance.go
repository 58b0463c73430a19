package yamldoc

import "go.yaml.in/yaml/v3"

// Glance returns the one document in a file's bytes, or nil. It is for a caller to whom a damaged file says nothing.
func Glance(data []byte) *yaml.Node {
	text, _ := Text("", data)
	place, _ := ParseOne("", text, Lenient)
	return place.Node
}
