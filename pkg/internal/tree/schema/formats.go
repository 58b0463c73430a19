package schema

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/google/cel-go/common"
	"github.com/google/cel-go/parser"
	"k8s.io/apimachinery/pkg/api/validate/content"
	apivalidation "k8s.io/apimachinery/pkg/api/validation"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	metavalidation "k8s.io/apimachinery/pkg/apis/meta/v1/validation"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"
)

func metadataRules() []rule {
	return []rule{
		// This reaches the metadata of templates too.
		on(fields{"labels": labelSet()}, func(p at, meta *metav1.ObjectMeta) {
			p.add(apivalidation.ValidateAnnotations(meta.Annotations, p.child("annotations").path))
		}),
		on(nil, func(p at, selector *metav1.LabelSelector) {
			p.add(metavalidation.ValidateLabelSelector(selector, metavalidation.LabelSelectorValidationOptions{}, p.path))
		}),
	}
}

func dnsLabel() check      { return text(validation.IsDNS1123Label) }
func dnsName() check       { return text(validation.IsDNS1123Subdomain) }
func qualifiedName() check { return text(validation.IsQualifiedName) }
func pathSegment() check   { return text(content.IsPathSegmentName) }
func dataKey() check       { return text(validation.IsConfigMapKey) }
func portNumber() check    { return between(1, math.MaxUint16) }
func userID() check        { return between(0, math.MaxInt32) }

func labelSet() check {
	return each(func(p at, labels map[string]string) { p.add(metavalidation.ValidateLabels(labels, p.path)) })
}

func ipAddress() check { return each(checkIP) }
func cidr() check      { return each(checkCIDR) }

func checkIP(p at, ip string)      { checkAddress(p, ip, validation.IsValidIPForLegacyField) }
func checkCIDR(p at, block string) { checkAddress(p, block, validation.IsValidCIDRForLegacyField) }

func checkAddress(p at, text string, validate func(path *field.Path, text string, isStrict bool, old []string) field.ErrorList) {
	if errs := validate(p.path, text, false, nil); len(errs) > 0 {
		p.add(errs)
	} else {
		p.from(strictIPCIDRValidation).add(validate(p.path, text, true, nil))
	}
}

// relaxed is for a text that the releases before one hold to a stricter validator too.
func relaxed(minor int, earlier, always func(string) []string) check {
	return each(func(p at, value string) {
		if reasons := always(value); len(reasons) > 0 {
			p.refuseText(value, reasons)
		} else {
			p.before(minor).refuseText(value, earlier(value))
		}
	})
}

func domainPrefixedPath() check {
	return each(func(p at, name string) { p.add(validation.IsDomainPrefixedPath(p.path, name)) })
}

func portNumberOrName() check {
	return each(func(p at, port intstr.IntOrString) {
		if port.Type == intstr.Int {
			p.refuseText(port.String(), validation.IsValidPortNum(port.IntValue()))
		} else if port.StrVal != "" {
			p.refuseText(port.StrVal, validation.IsValidPortName(port.StrVal))
		}
	})
}

func countOrPercent(mostPercent int) check {
	return each(func(p at, value intstr.IntOrString) {
		if value.Type == intstr.String {
			p.refuseText(value.StrVal, validation.IsValidPercent(value.StrVal))
			p.refuseIf(amount(&value, 0) > mostPercent, "cannot be over "+strconv.Itoa(mostPercent)+"%")
		}
		p.refuseIf(value.IntVal < 0, "cannot be negative")
	})
}

// amount returns the number in a count or a percentage.
func amount(value *intstr.IntOrString, fallback int) int {
	if value == nil {
		return fallback
	}
	number, _ := strconv.Atoi(strings.TrimSuffix(value.String(), "%")) // countOrPercent reports what is no number
	return number
}

func pathWithoutBacksteps() check { return each(refuseBacksteps) }

func refuseBacksteps(p at, name string) {
	p.refuseIf(slices.Contains(strings.Split(name, "/"), ".."), "cannot contain ..")
}

func relativePath() check {
	return each(func(p at, name string) {
		p.refuseIf(strings.HasPrefix(name, "/"), "must be a relative path")
		refuseBacksteps(p, name)
	})
}

func absolutePath() check {
	return each(func(p at, name string) { p.refuseIf(!strings.HasPrefix(name, "/"), "must start with /") })
}

// expression checks the syntax of CEL. What it may refer to, only the server knows.
func expression() check {
	return each(func(p at, source string) {
		reader, err := parser.NewParser(parser.EnableOptionalSyntax(true), parser.EnableIdentEscapeSyntax(true))
		if err != nil {
			panic(err) // the options are fixed
		}
		if _, faults := reader.Parse(common.NewTextSource(source)); len(faults.GetErrors()) > 0 {
			p.refuse("is not CEL: %s", faults.GetErrors()[0].Message)
		}
	})
}

func fileMode() check {
	return each(func(p at, mode int64) {
		if mode < 0 || mode > 0o777 {
			p.refuse("is %d in decimal, and must be from 0 to 0777 in octal (511)", mode)
		}
	})
}

func nameIsPathSegment(name string, isPrefix bool) []string {
	if isPrefix {
		return content.IsPathSegmentPrefix(name)
	}
	return content.IsPathSegmentName(name)
}
