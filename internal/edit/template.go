package edit

import (
	"errors"
	"slices"
	"strings"
)

var errTemplate = errors.New("it is written in a template, where only a plain value on a line of its own is edited")

// InTemplate replaces a value on a line that holds no action, and is YAML by itself.
func InTemplate(content string, number int, old, replacement any) ([]Splice, error) {
	lines := slices.Collect(strings.Lines(content))
	if replacement == nil || number < 1 || number > len(lines) {
		return nil, errTemplate
	}
	line := lines[number-1]
	d, err := ParseYAML(line)
	hasAction := strings.Contains(line, "{{") || strings.Contains(line, "}}")
	if hasAction || err != nil || len(d.Roots) != 1 {
		return nil, errTemplate
	}
	value := d.Roots[0]
	for len(value.Content) > 0 {
		value = value.Content[len(value.Content)-1]
	}
	if !Holds(value, old) {
		return nil, errTemplate
	}
	splices, err := d.Replace(value, replacement)
	before := len(strings.Join(lines[:number-1], ""))
	for i := range splices {
		splices[i].Start += before
		splices[i].End += before
	}
	return splices, err
}
