package main

import (
	"context"
	"fmt"
	"go/parser"
	"go/token"
	"os/exec"
	"path"
	"slices"
	"strings"

	"github.com/gkeplan/gkeplan/internal/tf/releases"
)

// Reading the provider's schema from its source, which is parsed and never built.

var covered = releases.In("since 4.0")

var schemaFiles = []string{"node_config.go", "resource_container_cluster.go", "resource_container_node_pool.go"}

// constructors name, in lower case, the function that returns each resource.
var constructors = map[string]string{releases.Cluster: "resourcecontainercluster", releases.Pool: "resourcecontainernodepool"}

func output(ctx context.Context, program string, args ...string) (string, error) {
	command := exec.CommandContext(ctx, program, args...)
	var complaint strings.Builder
	command.Stderr = &complaint
	text, err := command.Output()
	if err != nil {
		return "", fmt.Errorf("%s: %w: %s", command, err, complaint.String())
	}
	return string(text), nil
}

func taggedReleases(ctx context.Context, clone string) ([]releases.Release, error) {
	tags, err := output(ctx, "git", "-C", clone, "tag")
	var known []releases.Release
	for tag := range strings.FieldsSeq(tags) {
		release, _ := releases.Parse(tag)
		if tag == "v"+release.String() && covered.Has(release) {
			known = append(known, release)
		}
	}
	if err == nil && len(known) == 0 {
		err = fmt.Errorf("%s has no tag of a release", clone)
	}
	slices.Sort(known)
	return known, err
}

// readHistory reads each release. One that this provider skipped is taken to be as the one before.
func readHistory(ctx context.Context, clone string, known []releases.Release) (history, error) {
	read := history{known, map[subject][]string{}}
	tagged, err := taggedReleases(ctx, clone)
	if err != nil {
		return read, err
	}
	for index, release := range known {
		code, err := parseRelease(ctx, clone, nearestOf(tagged, release))
		if err != nil {
			return read, err
		}
		said, err := code.statements()
		if err != nil {
			return read, fmt.Errorf("%s at %s: %w", clone, release, err)
		}
		for s, value := range said {
			read.set(s, index, value)
		}
	}
	return read, nil
}

func parseRelease(ctx context.Context, clone string, release releases.Release) (*declarations, error) {
	tag := "v" + release.String()
	args := []string{"-C", clone, "ls-tree", "--name-only", tag}
	for _, provider := range []string{releases.Google, releases.Beta} {
		for _, file := range schemaFiles {
			args = append(args, path.Join(provider, file), path.Join(provider, "services/container", file))
		}
	}
	files, err := output(ctx, "git", args...)
	if err != nil {
		return nil, err
	}
	code := newDeclarations()
	for name := range strings.FieldsSeq(files) {
		text, err := output(ctx, "git", "-C", clone, "show", tag+":"+name)
		if err != nil {
			return nil, err
		}
		file, err := parser.ParseFile(token.NewFileSet(), name, text, parser.SkipObjectResolution)
		if err != nil {
			return nil, err
		}
		code.add(file)
	}
	return code, nil
}

func (d *declarations) statements() (statements, error) {
	said := statements{}
	for resource, constructor := range constructors {
		fields := d.result(d.functions[constructor], nil).members["Schema"].members
		if len(fields) == 0 {
			return nil, fmt.Errorf("the schema of the %s was not found", resource)
		}
		said.addSource(resource, "", fields)
	}
	return said, nil
}

func (s statements) addSource(resource, parent string, fields map[string]term) {
	for name, field := range fields {
		at, schema := joinPath(parent, name), field.members
		is := func(setting string) bool { return schema[setting].text == "true" }
		state := func(fact releases.Fact, value string) { s[subject{resource, at, fact}] = value }
		isOutput := is("Computed") && !is("Optional")
		state(releases.Exists, yes)
		state(releases.Output, answer(isOutput))
		if isOutput {
			continue
		}
		children := schema["Elem"].members["Schema"].members
		state(releases.Required, answer(is("Required")))
		state(releases.Computed, answer(is("Computed")))
		state(releases.Replaces, answer(is("ForceNew")))
		state(releases.Set, answer(schema["Type"].text == "TypeSet"))
		state(releases.Argument, answer(children != nil && schema["ConfigMode"].text == "SchemaConfigModeAttr"))
		state(releases.Default, unlessZero(schema["Default"].text))
		state(releases.Overlooks, answer(schema["DiffSuppressFunc"].text != ""))
		state(releases.Conflicts, strings.ReplaceAll(schema["ConflictsWith"].list(), ".0.", "."))
		for _, check := range []term{schema["ValidateFunc"], schema["Elem"].members["ValidateFunc"]} {
			if check.text == "StringInSlice" {
				state(releases.Takes, check.items[0].list())
				state(releases.AnyCase, answer(check.items[1].text == "true"))
			}
		}
		s.addSource(resource, at, children)
	}
}

// unlessZero drops a default that is what leaving the argument out gives anyway.
func unlessZero(value string) string {
	if value == "false" || value == "0" {
		return no
	}
	return value
}
