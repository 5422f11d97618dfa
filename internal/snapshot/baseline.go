// Package snapshot writes and reads the baseline: the base revision, carried in a package as a
// local-config object for a function that can reach neither Git nor the network.
package snapshot

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"path"
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/gkeplan/gkeplan/internal/config"
	"github.com/gkeplan/gkeplan/internal/input"
	"github.com/gkeplan/gkeplan/internal/krm"
	"github.com/gkeplan/gkeplan/internal/krm/yamldoc"
	"github.com/gkeplan/gkeplan/internal/plan"
	"github.com/gkeplan/gkeplan/internal/support/jsontree"
	"github.com/gkeplan/gkeplan/internal/tree/source"
	"github.com/gkeplan/gkeplan/internal/unit"
)

// The baseline object's kind, under config.APIVersion, and its usual file.
const (
	BaselineKind = "Baseline"
	BaselineFile = "gkeplan-baseline.yaml"
)

// Baseline is a package as it was rendered at the base.
type Baseline struct {
	// Base names the revision for the reader.
	Base string `json:"base"`
	// Files maps a path in the package to its objects.
	Files map[string][]jsontree.Object `json:"files"`
	// Incomplete lists what could not be rendered.
	Incomplete []plan.Gap `json:"incomplete,omitempty"`
}

// Take renders the pair's base, which must be one folder.
func Take(pair *source.Pair) (*Baseline, error) {
	change, err := input.Objects(pair.Only(pair.Base), nil)
	if err != nil {
		return nil, err
	}
	if err := change.Fault(); err != nil {
		return nil, fmt.Errorf("cannot take a snapshot of %s: %w", pair.BaseName, err)
	}
	baseline := &Baseline{Base: pair.BaseName, Files: map[string][]jsontree.Object{}, Incomplete: change.Gaps()}
	baseline.Incomplete = append(baseline.Incomplete, pair.Blindspots()...)
	later := headObjects(pair)
	owners := map[string]string{}
	for _, deployed := range change.Units {
		for _, o := range unit.ConcealLike(deployed.Head, later) {
			name := path.Base(o.File())
			if source.Within(o.File(), pair.Scope()) {
				name = source.Relative(pair.Scope(), o.File())
			}
			owner, taken := owners[name]
			if taken && owner != deployed.Name {
				if !o.IsGKE() {
					continue
				}
				return nil, fmt.Errorf("the units %s and %s share %s: take a snapshot of each by itself", owner, deployed.Name, name)
			}
			owners[name] = deployed.Name
			baseline.Files[name] = append(baseline.Files[name], stored(o))
		}
	}
	return baseline, nil
}

// headObjects returns what can be read of the head, where a value of the base may have become a secret.
func headObjects(pair *source.Pair) []*krm.Object {
	change, err := input.Read(pair.Only(pair.Head), input.Options{ObjectsOnly: true})
	if err != nil {
		return nil
	}
	var objects []*krm.Object
	for _, deployed := range change.Units {
		objects = append(objects, deployed.Head...)
	}
	return objects
}

// LocalObject returns a local-config object of this program's own, with fields as its body.
func LocalObject(kind, name string, fields any) (*yaml.Node, error) {
	header := fmt.Sprintf("apiVersion: %s\nkind: %s\nmetadata:\n  name: %s\n  annotations:\n    %s: \"true\"\n",
		config.APIVersion, kind, name, krm.LocalConfig)
	object, err := yamldoc.One([]byte(header))
	if err != nil {
		return nil, err
	}
	// Going through JSON honours the fields' JSON names.
	text, err := json.Marshal(fields)
	if err != nil {
		return nil, err
	}
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.UseNumber()
	var value any
	if err := decoder.Decode(&value); err != nil {
		return nil, err
	}
	object.Content = append(object.Content, yamldoc.Node(value).Content...)
	return object, nil
}

// ReadBaseline reads a stored baseline.
func ReadBaseline(object jsontree.Object) (*Baseline, error) {
	version := jsontree.String(object, "apiVersion")
	if version != config.APIVersion {
		return nil, fmt.Errorf("the baseline is %.60s, and this release reads %s: run gkeplan snapshot again", version, config.APIVersion)
	}
	baseline := &Baseline{}
	text, err := json.Marshal(object)
	decoded := err == nil && json.Unmarshal(text, baseline) == nil
	if !decoded || baseline.Base == "" || baseline.Files == nil {
		return nil, errors.New("the baseline is damaged: run gkeplan snapshot again")
	}
	return baseline, nil
}

// Load compares files with the baseline.
func (b *Baseline) Load(head map[string][]byte, cfg *config.Config) (*unit.Change, error) {
	base := map[string][]byte{}
	for name, objects := range b.Files {
		text, err := json.Marshal(objects)
		if err != nil {
			return nil, err
		}
		base[path.Clean("/" + name)[1:]] = text
	}
	change, err := input.Files(base, head, cfg)
	if err != nil {
		return nil, err
	}
	change.Base = b.Base + " (snapshot)"
	change.Incomplete = slices.Concat(change.Incomplete, b.Incomplete)
	for _, deployed := range change.Units {
		current := map[string]*krm.Object{}
		for _, o := range deployed.Head {
			current[o.ID()] = o
		}
		for i, old := range deployed.Base {
			o := current[old.ID()]
			if o != nil && o != old {
				old.Value = restored(old.Value, o.Value)
				if jsontree.Equal(old.Value, stripped(o)) {
					deployed.Base[i] = o
				}
			}
		}
	}
	return change, nil
}
