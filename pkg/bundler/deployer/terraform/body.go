package terraform

import (
	"maps"
	"slices"

	"github.com/hashicorp/hcl/v2/hclwrite"
	"github.com/zclconf/go-cty/cty"
)

// body writes attributes that are not empty. hclwrite escapes ${ and %{ in their text.
type body struct{ *hclwrite.Body }

func (b body) block(name string) body { return body{b.AppendNewBlock(name, nil).Body()} }

func (b body) text(name, value string) {
	if value != "" {
		b.SetAttributeValue(name, cty.StringVal(value))
	}
}

func (b body) list(name string, items []string) {
	if len(items) == 0 {
		return
	}
	list := make([]cty.Value, len(items))
	for i, item := range items {
		list[i] = cty.StringVal(item)
	}
	b.SetAttributeValue(name, cty.ListVal(list))
}

// pairs quotes every key, since a bare "for" would start an expression.
func (b body) pairs(name string, pairs map[string]string) {
	if len(pairs) == 0 {
		return
	}
	var attributes []hclwrite.ObjectAttrTokens
	for _, key := range slices.Sorted(maps.Keys(pairs)) {
		attributes = append(attributes, hclwrite.ObjectAttrTokens{
			Name: hclwrite.TokensForValue(cty.StringVal(key)), Value: hclwrite.TokensForValue(cty.StringVal(pairs[key])),
		})
	}
	b.SetAttributeRaw(name, hclwrite.TokensForObject(attributes))
}

// references writes a list of resources' addresses.
func (b body) references(name string, addresses []string) {
	if len(addresses) == 0 {
		return
	}
	items := make([]hclwrite.Tokens, len(addresses))
	for i, address := range addresses {
		items[i] = hclwrite.TokensForIdentifier(address)
	}
	b.SetAttributeRaw(name, hclwrite.TokensForTuple(items))
}
