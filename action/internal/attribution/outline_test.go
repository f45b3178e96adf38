package attribution

import (
	"strings"
	"testing"
)

func TestOutlineNamesTheEnclosingDefinition(t *testing.T) {
	for source, expected := range map[string]string{
		"class Cart:\n    async def total(self):\n        return 1":                  "total",
		"def total(\n    cart,\n):\n    if cart:\n        return 1":                  "total",
		"def total():\n    pass\nRATE = 1":                                           "",
		"func (c *Cart) Total() int {\n\tfor range c.items {\n\t\tsum++":             "Total",
		"impl Cart {\n    pub(crate) fn total(&self) -> u32 {\n        1":            "total",
		"export const total = async (cart) => {\n  return 1":                         "total",
		"Cart.prototype.total = function () {\n  return 1":                           "total",
		"static char *total(const cart *c)\n{\n#ifdef TAX\n    while (c) {\n      x": "total",
		"class Cart {\n  public int total(List<Item> items) {\n    return 1;":        "total",
	} {
		lines := strings.Split(source, "\n")
		actual := ""
		if definition := newOutline(lines).getDefinition(len(lines)); definition != nil {
			actual = definition.name
		}
		if actual != expected {
			t.Errorf("the last line of %q is in %q, expected %q", source, actual, expected)
		}
	}
}

func TestBuiltInModelHasTheCurrentFeatures(t *testing.T) {
	if count := loadBuiltInModel().trees.Features(); count != int(featureCount) {
		t.Errorf("model.txt has %d features, expected %d; train it again", count, featureCount)
	}
}
