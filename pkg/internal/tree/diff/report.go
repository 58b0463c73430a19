package diff

import (
	"fmt"
	"slices"
	"strings"

	"github.com/aicr-bundler/aicr/pkg/internal/tree/model"
)

// Report is all that differs between two trees. It holds no Secret data. Its JSON form is that of aicr diff.
type Report struct {
	Hazards      []Hazard      `json:"hazards"`
	Applications []Application `json:"applications"`
	// Changes are sorted by cluster, with removals first.
	Changes []Change `json:"changes"`
	// NotCompared says which Applications are left out, and why.
	NotCompared []string `json:"notCompared"`
	// UnusedAcceptances has the file and line of each entry that accepts a hazard which the report does not have.
	UnusedAcceptances []string `json:"unusedAcceptances,omitempty"`
}

// Place says where something happens.
type Place struct {
	Cluster     string `json:"cluster"`
	Application string `json:"application"`
}

func (p Place) place() Place { return p }

func placeOf(unit *model.Unit) Place { return Place{Cluster: unit.Cluster, Application: unit.Name} }

// Object names an object within a cluster.
type Object struct {
	Group     string `json:"group"`
	Kind      string `json:"kind"`
	Namespace string `json:"namespace"`
	Name      string `json:"name"`
}

func objectOf(i model.Identity) Object {
	return Object{Group: i.Group, Kind: i.Kind, Namespace: i.Namespace, Name: i.Name}
}

func (o Object) String() string {
	return model.Identity{Kind: o.Kind, Namespace: o.Namespace, Name: o.Name}.String()
}

// Action says what happens to an object.
type Action string

// The actions. The first three are for an object that leaves the tree.
const (
	// Removed is for what Argo CD deletes by itself.
	Removed Action = "removed"
	// Prunable is for what it deletes once a person syncs with pruning, or confirms.
	Prunable Action = "prunable"
	// Left is for what stays in the cluster.
	Left    Action = "left"
	Changed Action = "changed"
	Added   Action = "added"
)

func (a Action) rank() int { return slices.Index([]Action{Removed, Prunable, Left, Changed, Added}, a) }

// Change is what happens to one object.
type Change struct {
	Place
	Object Object `json:"object"`
	Action Action `json:"action"`
	// Reason says why an object is not simply removed, that the change is held, or that it is in doubt.
	Reason string `json:"reason,omitempty"`
	// MovedFrom is the object's former Application, if that is another.
	MovedFrom string `json:"movedFrom,omitempty"`
	// LabelOnly is true if only version labels change, and that is no hazard.
	LabelOnly bool `json:"labelOnly,omitempty"`
	Restarts  bool `json:"restarts,omitempty"`
	// Held is true if the change waits for the end of its Application's hold.
	Held bool `json:"held,omitempty"`
	// Patch is a unified diff without file names.
	Patch string `json:"patch,omitempty"`

	// digest is equal for equal changes, whatever surrounds them.
	digest       string
	old, current *owned
	update       judgedUpdate
	// isOfNewCluster is true for an object that comes with a whole cluster.
	isOfNewCluster bool
}

// Application sums up what happens in one Application.
type Application struct {
	Place
	Charts   []Version `json:"charts,omitempty"`
	Images   []Version `json:"images,omitempty"`
	Counts   Counts    `json:"counts"`
	Restarts []Object  `json:"restarts,omitempty"`
	// Operated are the custom resources that change, whose operators may restart Pods too.
	Operated []Object `json:"operated,omitempty"`
	Hold     Hold     `json:"hold,omitempty"`
	// HeldSince is the commit that began the hold of one that is Released.
	HeldSince string `json:"heldSince,omitempty"`

	// objects names those that change, which tells one component from another across clusters.
	objects []Object
	// hasHistory is true if the start of its hold was looked for.
	hasHistory bool
}

// Version is a chart or an image whose version changes. From or To is empty for one that comes or goes.
type Version struct {
	Name string `json:"name"`
	From string `json:"from"`
	To   string `json:"to"`
}

// Counts counts changes by action. LabelOnly is a part of Changed.
type Counts struct {
	Removed   int `json:"removed"`
	Prunable  int `json:"prunable"`
	Left      int `json:"left"`
	Changed   int `json:"changed"`
	LabelOnly int `json:"labelOnly"`
	Added     int `json:"added"`
}

func (c *Counts) add(change Change) {
	*map[Action]*int{Removed: &c.Removed, Prunable: &c.Prunable, Left: &c.Left, Changed: &c.Changed, Added: &c.Added}[change.Action]++
	if change.LabelOnly {
		c.LabelOnly++
	}
}

func (c Counts) String() string {
	text := fmt.Sprintf("%d removed, %d changed, %d added", c.Removed+c.Prunable, c.Changed, c.Added)
	if c.Left > 0 {
		text += fmt.Sprintf(", %d left in the cluster", c.Left)
	}
	var notes []string
	if c.Prunable > 0 {
		notes = append(notes, fmt.Sprintf("%d removed only when you prune", c.Prunable))
	}
	if c.LabelOnly > 0 {
		notes = append(notes, fmt.Sprintf("%d changed only in a version label", c.LabelOnly))
	}
	if len(notes) > 0 {
		text += " (" + strings.Join(notes, "; ") + ")"
	}
	return text
}
