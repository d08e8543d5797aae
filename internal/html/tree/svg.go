package tree

import (
	"strings"
	"sync"

	a "golang.org/x/net/html/atom"
)

// svgToken takes a token inside SVG. Whatever leads from there back into HTML is left to the full parser.
func (b *builder) svgToken() {
	switch b.kind {
	case textToken:
		b.addText(b.data)
	case startTag:
		if parent := b.top().tag; parent == a.Title || parent == a.Desc || parent == a.ForeignObject || leavesSVG(b.tag) {
			b.giveUp()
		}
		b.insertSVG()
	default:
		for i := len(b.stack) - 1; b.stack[i].place == inSVG; i-- {
			if strings.EqualFold(b.stack[i].node.Data, b.data) {
				b.stack = b.stack[:i]
				return
			}
		}
		b.giveUp()
	}
}

func leavesSVG(tag a.Atom) bool {
	switch tag {
	case a.A:
		return false
	case a.Body, a.Br, a.Embed, a.Head, a.Hr, a.Img, a.Meta, a.Ruby, a.Span, a.Sub, a.Sup, a.Table, a.Var:
		return true
	default:
		return traitsOf(tag)&(block|heading|formatting|implied) != 0
	}
}

func (b *builder) insertSVG() {
	names := svgNames()
	if spelt, ok := names.tags[b.data]; ok {
		b.data, b.tag = spelt, a.Lookup([]byte(spelt))
	}
	b.traits = 0
	n := b.insert()
	n.Namespace, b.top().place = "svg", inSVG
	for i := range n.Attr {
		attr := &n.Attr[i]
		if spelt, ok := names.attrs[attr.Key]; ok {
			if prefix, local, prefixed := strings.Cut(spelt, ":"); prefixed {
				attr.Namespace, spelt = prefix, local
			}
			attr.Key = spelt
		}
	}
	// The parsers differ on whether the / that ends a repeated attribute closes the tag.
	if len(n.Attr) < len(b.attrs) && !b.selfClosing && b.text[b.at-2] == '/' {
		b.giveUp()
	}
	if b.selfClosing {
		b.pop()
	}
}

type spellings struct{ tags, attrs map[string]string }

// svgNames are the names that keep their capitals or have a namespace (sections 13.2.6.1 and 13.2.6.5), by their lower case.
var svgNames = sync.OnceValue(func() spellings {
	index := func(names string) map[string]string {
		byLower := map[string]string{}
		for name := range strings.FieldsSeq(names) {
			byLower[strings.ToLower(name)] = name
		}
		return byLower
	}
	return spellings{
		tags: index(`altGlyph altGlyphDef altGlyphItem animateColor animateMotion animateTransform clipPath feBlend feColorMatrix
			feComponentTransfer feComposite feConvolveMatrix feDiffuseLighting feDisplacementMap feDistantLight feFlood feFuncA
			feFuncB feFuncG feFuncR feGaussianBlur feImage feMerge feMergeNode feMorphology feOffset fePointLight
			feSpecularLighting feSpotLight feTile feTurbulence foreignObject glyphRef linearGradient radialGradient textPath`),
		attrs: index(`attributeName attributeType baseFrequency baseProfile calcMode clipPathUnits diffuseConstant edgeMode
			filterUnits glyphRef gradientTransform gradientUnits kernelMatrix kernelUnitLength keyPoints keySplines keyTimes
			lengthAdjust limitingConeAngle markerHeight markerUnits markerWidth maskContentUnits maskUnits numOctaves pathLength
			patternContentUnits patternTransform patternUnits pointsAtX pointsAtY pointsAtZ preserveAlpha preserveAspectRatio
			primitiveUnits refX refY repeatCount repeatDur requiredExtensions requiredFeatures specularConstant specularExponent
			spreadMethod startOffset stdDeviation stitchTiles surfaceScale systemLanguage tableValues targetX targetY textLength
			viewBox viewTarget xChannelSelector yChannelSelector zoomAndPan
			xlink:actuate xlink:arcrole xlink:href xlink:role xlink:show xlink:title xlink:type xml:lang xml:space xmlns:xlink`),
	}
})
