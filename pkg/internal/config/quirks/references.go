package quirks

import _ "embed"

//go:embed references.yaml
var references []byte

// References say how objects depend on each other.
type References struct {
	// Needs are the objects that one names, and Provides those that it is, or that an operator makes of it.
	Needs    []Reference `yaml:"needs"`
	Provides []Reference `yaml:"provides"`
	// Supplies say what operators add to a cluster that no object of theirs names.
	Supplies []Supply `yaml:"supplies"`
	// Mutators are the kinds that change objects on admission, with the path to the resources that they do it to. Anything there but a name stands for all.
	Mutators map[string]string `yaml:"mutators"`
	// Managed lists the starts of the annotations for which a controller adds keys to an object, or copies it to other namespaces.
	Managed []string `yaml:"managed"`
	// Usual lists, by kind, names that a platform or an operator is known to create.
	Usual map[string][]string `yaml:"usual"`
	// Passive lists custom kinds of which no operator makes a Pod or a Service, and Runs those that end, as a Job does.
	Passive []string `yaml:"passive"`
	Runs    []string `yaml:"runs"`
}

// Reference is one place where an object names another. Kinds are written as Kind.group. Paths are dotted,
// * is each item of a list, and a space separates several. Beside the name, namespace and optional mean what they do in Kubernetes.
type Reference struct {
	// Of lists the kinds that have it. Pod stands for the Pod spec of any workload, and Container for each container.
	Of string `yaml:"of"`
	// At leads to the maps that hold it. The other paths start there.
	At string `yaml:"at"`
	// Kind is that of the other object, and the first value at Name is its name. The default path is name.
	Kind string `yaml:"kind"`
	Name string `yaml:"name"`
	// All is true if each value at Name is the name of one.
	All bool `yaml:"all"`
	// Keys leads to the keys or ports that are asked for, or offered. With a value at MoreKeys, more are offered than can be known.
	Keys     string `yaml:"keys"`
	MoreKeys string `yaml:"moreKeys"`
	// DefaultKey is asked for where Keys leads to none.
	DefaultKey string `yaml:"defaultKey"`
	// The row counts only where these two hold.
	When   Condition `yaml:"when"`
	Unless Condition `yaml:"unless"`
	// Until is what cannot happen without the other object. If it is empty, nothing waits.
	Until Milestone `yaml:"until"`
	// Optional is true if the other object may be absent, so that the row shows only that it is used.
	Optional bool `yaml:"optional"`
	// IsHost is true if the name is that of a Service in DNS. One that is not plainly of the cluster names nothing.
	IsHost bool `yaml:"isHost"`
	// InText is true if each value at Name is any text, in which NAME.NAMESPACE.svc names a Service.
	InText bool `yaml:"inText"`
	// Shared is true if most components use the same few objects of the kind, so that a missing one which only one of them names is suspect.
	Shared bool `yaml:"shared"`
	// Sole is true if the operator refuses to make the object once another has.
	Sole bool `yaml:"sole"`
	// Anywhere is true if the other object's namespace cannot be told, or if a custom kind has none.
	Anywhere bool `yaml:"anywhere"`
}

// Supply is what comes of an object. Its lists have patterns, in which * is any text without a slash.
type Supply struct {
	Of   Words     `yaml:"of"`
	When Condition `yaml:"when"`
	// Labels and Resources are added to nodes, and so are the labels at the paths LabelsAt. LiftedTaints are taken off.
	Labels       Words  `yaml:"labels"`
	LabelsAt     string `yaml:"labelsAt"`
	Resources    Words  `yaml:"resources"`
	LiftedTaints Words  `yaml:"liftedTaints"`
	// Objects has whole names by kind. A * says only that some may come.
	Objects map[string]Words `yaml:"objects"`
	// AddsNodes is true if a cluster that knows the kind makes nodes to suit its Pods.
	AddsNodes bool `yaml:"addsNodes"`
}

// Milestone is a state that a deployer waits for an object to reach.
type Milestone string

// The milestones.
const (
	// Admitted is when the API server has taken the object.
	Admitted Milestone = "admitted"
	// Ready is when its Pods run, or it is bound. Every deployer waits for that.
	Ready Milestone = "ready"
	// Healthy is when a controller, if the cluster has one, is content with it. Only Argo CD waits for that.
	Healthy Milestone = "healthy"
)

// LoadReferences returns those of Kubernetes' own kinds and of known operators.
func LoadReferences() (References, error) { return decode[References]("references.yaml", references) }
