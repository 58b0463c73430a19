package rollout

import (
	"regexp"
	"strings"

	corev1 "k8s.io/api/core/v1"
)

var (
	serviceHost    = regexp.MustCompile(`^([\w-]+)(?:\.([\w-]+)\.svc\.cluster\.local)?$`)
	serviceAddress = regexp.MustCompile(`^([a-z0-9][a-z0-9-]*)\.([a-z0-9-]+)\.svc(?:\.cluster\.local\.?)?(?::(\d+))?$`)
	comment        = regexp.MustCompile(`(^\s*(;|//)|(^|\s)#).*`)
)

// asHost takes the name in a reference for that of a Service in DNS. One that is not plainly of the cluster gives none.
func asHost(ref reference) []reference {
	host := serviceHost.FindStringSubmatch(ref.target.Name)
	if host == nil {
		return nil
	}
	ref.target.Name, ref.target.Namespace = host[1], host[2]
	return []reference{ref}
}

// addressesIn takes the name in a reference for any text, and returns one for each Service that it names outside comments.
func addressesIn(text reference) (found []reference) {
	if !strings.Contains(text.target.Name, ".svc") {
		return nil
	}
	for line := range strings.Lines(text.target.Name) {
		if !strings.Contains(line, ".svc") {
			continue
		}
		for word := range strings.FieldsFuncSeq(comment.ReplaceAllString(line, ""), func(r rune) bool { return strings.ContainsRune(" \t\n\"'/=@,;?()[]", r) }) {
			if match := serviceAddress.FindStringSubmatch(word); match != nil {
				ref := text
				ref.target.Name, ref.target.Namespace, ref.keys, ref.isAddress = match[1], match[2], strings.Fields(match[3]), true
				found = append(found, ref)
			}
		}
	}
	return found
}

func (r *rollout) isHeadless(p provider) bool {
	service := r.facts.of(p.step).service
	return service != nil && service.ClusterIP == corev1.ClusterIPNone
}
