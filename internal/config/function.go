package config

import (
	"errors"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/gkeplan/gkeplan/internal/krm/yamldoc"
)

const functionConfig = "functionConfig"

// ForFunction reads the function's config: the typed object, a ConfigMap, or nil for none.
// Its errors name no line, because those of the function's input are not those of a file.
func ForFunction(root *yaml.Node) (*Config, error) {
	c := &Config{file: functionConfig, lines: map[string]int{}}
	var err error
	switch {
	case yamldoc.IsNull(root) || root.Kind == yaml.MappingNode && len(root.Content) == 0:
	case yamldoc.String(root, "kind") == "ConfigMap":
		err = c.decodeConfigMap(root)
	default:
		err = c.decode(root, 0)
	}
	if fault, ok := errors.AsType[*yamldoc.Error](err); ok {
		return nil, errorAt(functionConfig, 0, errors.New(fault.Message))
	}
	c.lines = nil
	return c, err
}

// decodeConfigMap reads the same keys from strings. They may be spelled as the flags are.
func (c *Config) decodeConfigMap(root *yaml.Node) error {
	keys := c.keys()
	if given := yamldoc.Get(root, "data"); !yamldoc.IsNull(given) && given.Kind != yaml.MappingNode {
		return yamldoc.Errorf(given, "data must be a mapping")
	}
	data := &yaml.Node{Kind: yaml.MappingNode}
	for key, value := range yamldoc.Pairs(yamldoc.Get(root, "data")) {
		name := key.Value
		for known := range keys {
			if strings.EqualFold(known, strings.ReplaceAll(name, "-", "")) {
				name = known
			}
		}
		value, err := structured(name, value)
		if err != nil {
			return err
		}
		data.Content = append(data.Content, &yaml.Node{Kind: yaml.ScalarNode, Value: name}, value)
	}
	if _, _, err := yamldoc.NewConverter(0).Convert(data); err != nil {
		return err
	}
	return c.mapping(keys)("", data)
}

// structured reads a list or mapping out of a ConfigMap's string: as YAML, or as words and commas.
func structured(key string, value *yaml.Node) (*yaml.Node, error) {
	if value.Kind != yaml.ScalarNode {
		return value, nil
	}
	switch key {
	case "ruleSets", "exclude", "allowDelete":
		if !strings.HasPrefix(value.Value, "[") && !strings.HasPrefix(value.Value, "- ") {
			list := &yaml.Node{Kind: yaml.SequenceNode}
			for _, word := range strings.Fields(strings.ReplaceAll(value.Value, ",", " ")) {
				list.Content = append(list.Content, &yaml.Node{Kind: yaml.ScalarNode, Value: word})
			}
			return list, nil
		}
	case "severities", "units", "policies", "prices", "quotas":
	default:
		return value, nil
	}
	parsed, err := yamldoc.One([]byte(value.Value))
	if err != nil {
		return nil, yamldoc.Errorf(value, "%s: %v", key, err)
	}
	if parsed == nil {
		parsed = &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!null"}
	}
	return parsed, nil
}
