package record

// Setting is the value of a flag of the run that made a bundle, or one item of it.
type Setting struct {
	Flag    string `yaml:"flag"`
	Subject string `yaml:"subject,omitempty"`
	Value   string `yaml:"value,omitempty"`
	// Unsaved is set if the flag was typed beside a settings file that lacked it. It is a digest of what that file had in its place.
	Unsaved string `yaml:"unsaved,omitempty"`
	// Over is a digest of what the recipe or the site had in its place, if they had anything else.
	Over string `yaml:"over,omitempty"`
}
