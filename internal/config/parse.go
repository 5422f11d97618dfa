package config

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
	"go.yaml.in/yaml/v3"

	"github.com/gkeplan/gkeplan/internal/krm/yamldoc"
	"github.com/gkeplan/gkeplan/internal/plan"
	"github.com/gkeplan/gkeplan/internal/support/hint"
	"github.com/gkeplan/gkeplan/internal/support/jsontree"
)

// Parse reads a config file. Its errors start with file and the line.
func Parse(file string, data []byte) (*Config, error) {
	root, err := yamldoc.One(data)
	c := &Config{file: file, lines: map[string]int{}}
	if err == nil && root != nil {
		err = c.decode(root, len(data))
	}
	if fault, ok := errors.AsType[*yamldoc.Error](err); ok {
		return nil, errorAt(file, fault.Line, errors.New(fault.Message))
	}
	return c, err
}

// A reader stores the value at a key. Nodes are read, not typed values, so that 1.150 keeps its zero.
type reader func(key string, node *yaml.Node) error

func (c *Config) decode(root *yaml.Node, size int) error {
	if _, _, err := yamldoc.NewConverter(size).Convert(root); err != nil {
		return err
	}
	if yamldoc.String(root, "apiVersion") != APIVersion || yamldoc.String(root, "kind") != Kind {
		return yamldoc.Errorf(root, "a config must start with %q and %q", "apiVersion: "+APIVersion, "kind: "+Kind)
	}
	keys := c.keys()
	for _, name := range []string{"apiVersion", "kind", "metadata"} {
		keys[name] = func(string, *yaml.Node) error { return nil }
	}
	return c.mapping(keys)("", root)
}

func (c *Config) keys() map[string]reader {
	keys := c.Settings.keys()
	maps.Copy(keys, map[string]reader{
		"ruleSets":        listOf(c, &c.RuleSets, anyText),
		"severities":      c.severities,
		"exclude":         listOf(c, &c.Exclude, glob),
		"allowDelete":     listOf(c, &c.AllowDelete, anyText),
		"repositories":    listOf(c, &c.Repositories, anyText),
		"units":           listOf(c, &c.Units, c.unit),
		"policies":        listOf(c, &c.Policies, c.policy),
		"base":            anyText(&c.Base),
		"path":            anyText(&c.Path),
		"failOn":          oneOf(&c.FailOn, plan.Error, plan.Warning, "never"),
		"writePlan":       boolean(&c.WritePlan),
		"requireComplete": boolean(&c.RequireComplete),
	})
	maps.Copy(keys, c.fetchingKeys())
	maps.Copy(keys, c.costingKeys())
	return keys
}

func (s *Settings) keys() map[string]reader {
	return map[string]reader{
		"applyMode":  oneOf(&s.ApplyMode, ServerSide, ClientSide),
		"kccVersion": text(&s.KCCVersion, "a Config Connector release, such as 1.155", isRelease),
		"project":    anyText(&s.Project),
		"namespace":  anyText(&s.Namespace),
		"cluster":    anyText(&s.Cluster),
	}
}

func (c *Config) unit(unit *Unit) reader {
	keys := unit.keys()
	keys["path"] = glob(&unit.Path)
	keys["template"] = boolean(&unit.Template)
	keys["release"] = anyText(&unit.Release)
	keys["values"] = listOf(c, &unit.Values, anyText)
	maps.Copy(keys, c.terraformKeys(&unit.TerraformUnit))
	return c.mapping(keys, "path")
}

func (c *Config) policy(policy *Policy) reader {
	return c.mapping(map[string]reader{
		"name":     anyText(&policy.Name),
		"match":    anyText(&policy.Match),
		"require":  anyText(&policy.Require),
		"severity": oneOf(&policy.Severity, plan.Error, plan.Warning, plan.Info),
		"message":  anyText(&policy.Message),
		"remedy":   anyText(&policy.Remedy),
	}, "name", "require")
}

func (c *Config) severities(key string, node *yaml.Node) error {
	c.Severities = map[string]plan.Severity{}
	return c.eachKey(key, node, func(name, value *yaml.Node) error {
		var severity plan.Severity
		err := oneOf(&severity, plan.Error, plan.Warning, plan.Info, "off")(jsontree.Join(key, name.Value), value)
		c.Severities[name.Value] = severity
		return err
	})
}

// eachKey visits a mapping's keys, after those that it merges in so that its own win.
func (c *Config) eachKey(key string, node *yaml.Node, visit func(name, value *yaml.Node) error) error {
	if node.Kind != yaml.MappingNode {
		return yamldoc.Errorf(node, "%s must be a mapping", key)
	}
	merged := yamldoc.Items(yamldoc.Get(node, "<<"))
	if one := yamldoc.Get(node, "<<"); one != nil && merged == nil {
		merged = []*yaml.Node{one}
	}
	for _, other := range slices.Backward(merged) {
		if err := c.eachKey(key, yamldoc.Deref(other), visit); err != nil {
			return err
		}
	}
	for name, value := range yamldoc.Pairs(node) {
		if name.Value == "<<" {
			continue
		}
		c.lines[jsontree.Join(key, name.Value)] = name.Line
		if err := visit(name, value); err != nil {
			return err
		}
	}
	return nil
}

func (c *Config) mapping(keys map[string]reader, required ...string) reader {
	return func(key string, node *yaml.Node) error {
		given := map[string]bool{}
		err := c.eachKey(key, node, func(name, value *yaml.Node) error {
			read, known := keys[name.Value]
			if !known {
				return unknownKey(name, keys)
			}
			if yamldoc.IsNull(value) {
				return nil
			}
			given[name.Value] = true
			return read(jsontree.Join(key, name.Value), value)
		})
		for _, name := range required {
			if err == nil && !given[name] {
				err = yamldoc.Errorf(node, "%s needs a %s", key, name)
			}
		}
		return err
	}
}

func unknownKey(name *yaml.Node, keys map[string]reader) error {
	known := slices.Sorted(maps.Keys(keys))
	if near := hint.Closest(name.Value, known); near != "" {
		return yamldoc.Errorf(name, "unknown key %q; did you mean %q?", name.Value, near)
	}
	return yamldoc.Errorf(name, "unknown key %.60q; the keys here are %s", name.Value, strings.Join(known, ", "))
}

func listOf[T any](c *Config, list *[]T, item func(*T) reader) reader {
	return func(key string, node *yaml.Node) error {
		if node.Kind != yaml.SequenceNode {
			return yamldoc.Errorf(node, "%s must be a list", key)
		}
		*list = make([]T, len(node.Content))
		for i, child := range node.Content {
			itemKey := fmt.Sprintf("%s[%d]", key, i)
			c.lines[itemKey] = child.Line
			if err := item(&(*list)[i])(itemKey, yamldoc.Deref(child)); err != nil {
				return err
			}
		}
		return nil
	}
}

func text[T ~string](into *T, what string, valid func(T) bool) reader {
	return func(key string, node *yaml.Node) error {
		if node.Kind != yaml.ScalarNode || yamldoc.IsNull(node) {
			return yamldoc.Errorf(node, "%s must be %s", key, what)
		}
		if *into = T(node.Value); !valid(*into) {
			return yamldoc.Errorf(node, "%s must be %s, not %.60q", key, what, node.Value)
		}
		return nil
	}
}

func anyText(into *string) reader {
	return text(into, "text", func(string) bool { return true })
}

func oneOf[T ~string](into *T, values ...T) reader {
	names := make([]string, len(values))
	for i, value := range values {
		names[i] = string(value)
	}
	last := len(names) - 1
	what := strings.Join(names[:last], ", ") + " or " + names[last]
	return text(into, what, func(value T) bool { return slices.Contains(values, value) })
}

// maxAlternatives bounds what the braces of one glob multiply to, since matching tries each.
const maxAlternatives = 1_000

func glob(into *string) reader {
	what := fmt.Sprintf("a glob below the config's folder, with forward slashes and within the limit of %d alternatives", maxAlternatives)
	return text(into, what, func(pattern string) bool {
		alternatives := 1
		for _, group := range strings.Split(pattern, "{")[1:] {
			alternatives = min(alternatives*(1+strings.Count(group, ",")), maxAlternatives+1)
		}
		return pattern != "" && alternatives <= maxAlternatives && doublestar.ValidatePattern(pattern) &&
			!strings.Contains(pattern, `\`) && !slices.Contains(strings.Split(pattern, "/"), "..")
	})
}

func boolean(into *bool) reader {
	return text(new(string), "true or false", func(value string) (ok bool) {
		*into, ok = yamldoc.Plain(value).(bool)
		return ok
	})
}

func isRelease(version string) bool {
	parts := strings.Split(strings.TrimPrefix(version, "v"), ".")
	return len(parts) >= 2 && len(parts) <= 3 && !slices.ContainsFunc(parts, func(part string) bool {
		_, err := strconv.ParseUint(part, 10, 31)
		return err != nil
	})
}
