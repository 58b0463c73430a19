package plan

import (
	"fmt"
	"slices"

	"github.com/aicr-bundler/aicr/pkg/internal/config/profile"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/values"
	"github.com/aicr-bundler/aicr/pkg/internal/problem"
)

// readProfile takes the recipe's profile, which choice, if it is given, must name. Its error may have no position.
func (c *Cluster) readProfile(choice string) (err error) {
	if c.profile, err = profile.Read(c.Recipe.Place.File, c.Recipe.Metadata); err != nil || choice == "" || choice == c.profile.String() {
		return err
	}
	message := "the recipe was composed without a profile"
	if c.profile.Name != "" {
		message = "the recipe was composed with the profile " + c.profile.String()
	}
	return problem.New(problem.Position{}, message, "compose it again with aicr recipe --profile "+choice+", or bundle its overlay")
}

// decidesAdvertiser reports whether the profile says who offers GPUs to the kubelet. No other component may then start to.
func (c *Cluster) decidesAdvertiser() bool {
	return c.profile.Advertiser == profile.ExternalAdvertiser || slices.ContainsFunc(c.Components, func(component *Component) bool {
		return slices.ContainsFunc(component.derivation.Advertises, func(path string) bool { return slices.Contains(c.profile.OwnedPaths[component.Name], path) })
	})
}

// checkLocks refuses final values that differ from the recipe's at a path that its profile owns.
func (c *Cluster) checkLocks(component *Component, stated, final *values.Value) error {
	locked := c.profile.OwnedPaths[component.Name]
	if len(component.derivation.Advertises) > 0 && c.decidesAdvertiser() {
		locked = slices.Concat(locked, component.derivation.Advertises)
	}
	var problems problem.List
	for _, dotted := range locked {
		_, path, err := values.ParseTarget(component.Name + ":" + dotted)
		if !problems.CollectAt(c.Recipe.Place.At("metadata"), err) || dotted == profile.Presence || values.Equal(stated.Get(path), final.Get(path)) {
			continue
		}
		problems.Add(component.whoChanged(path, final), fmt.Sprintf("the profile %s owns %s:%s", c.profile, component.Name, dotted), c.lockRemedy())
	}
	return problems.Err()
}

// checkPresence refuses to leave out a component that the profile needs.
func (c *Cluster) checkPresence() error {
	var problems problem.List
	for _, component := range c.Components {
		if !component.Enabled && component.decidedBy != nil && slices.Contains(c.profile.OwnedPaths[component.Name], profile.Presence) {
			problems.Add(component.decidedBy.Origin().At, fmt.Sprintf("the profile %s needs %s", c.profile, component.Name), c.lockRemedy())
		}
	}
	return problems.Err()
}

func (c *Cluster) lockRemedy() string {
	return fmt.Sprintf("leave that as it is, or choose another value of the profile, as with --profile %s=VALUE", c.profile.Name)
}

func (c *Component) whoChanged(path values.Path, final *values.Value) problem.Position {
	for _, setting := range slices.Backward(c.settings) {
		if setting.Path.Overlaps(path) {
			return setting.At()
		}
	}
	for ; len(path) > 0; path = path[:len(path)-1] {
		if value := final.Get(path); value != nil {
			return value.Origin().At
		}
	}
	return c.Place.Position()
}
