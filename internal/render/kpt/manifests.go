package kpt

import (
	"bytes"
	"cmp"
	"fmt"
	"path"
	"slices"

	"github.com/gkeplan/gkeplan/internal/krm"
	"github.com/gkeplan/gkeplan/internal/plan"
	"github.com/gkeplan/gkeplan/internal/plan/ruleid"
	"github.com/gkeplan/gkeplan/internal/support/jsontree"
	"github.com/gkeplan/gkeplan/internal/support/parallel"
	"github.com/gkeplan/gkeplan/internal/support/secret"
	"github.com/gkeplan/gkeplan/internal/tree/source"
	"github.com/gkeplan/gkeplan/internal/unit"
)

// Manifests returns a unit of files as they are applied: as written, with the setters of any package that
// they lie in.
func Manifests(r *unit.Revision, files []string) *unit.Unit {
	return manifests(r, files, (*krm.File).Objects)
}

// Verbatim is Manifests under a tool that applies local config too.
func Verbatim(r *unit.Revision, files []string) *unit.Unit {
	return manifests(r, files, func(file *krm.File) ([]*krm.Object, error) {
		objects, err := file.Objects()
		if err != nil || !bytes.Contains(file.Text(), []byte(krm.LocalConfig)) {
			return objects, err
		}
		return r.Comparison.Interests.KeepingLocalConfig().Parse(file.Name, r.Display(file.Name), file.Text())
	})
}

// parser returns the objects of a file.
type parser func(*krm.File) ([]*krm.Object, error)

func manifests(r *unit.Revision, files []string, parse parser) *unit.Unit {
	u := &unit.Unit{Format: "manifests", Inputs: slices.Clone(files)}
	var pipelines []*pipeline
	seen := map[*pipeline]bool{}
	for _, name := range files {
		for p := pipelineOf(r, name); p != nil && !seen[p]; p = p.parent {
			seen[p], pipelines = true, append(pipelines, p)
			u.Format, u.Inputs = "kpt", append(u.Inputs, p.inputs...)
		}
	}
	readers := slices.DeleteFunc(slices.Clone(pipelines), func(p *pipeline) bool { return !p.readsAll() })
	if len(readers) > 0 {
		u.MayRead = func(name string) bool {
			return slices.ContainsFunc(readers, func(p *pipeline) bool { return p.holds(name) })
		}
	}
	u.Render = func() *unit.Rendered {
		result := &unit.Rendered{}
		parallel.Each(files, func(_ int, name string) { _, _ = r.File(name).Objects() })
		for _, name := range files {
			addFile(result, r, name, parse)
		}
		for _, p := range pipelines {
			isGiven := func(o *krm.Object) bool { return o.IsGKE() && source.Within(o.File(), p.dir) }
			result.AddRemarks(&unit.Rendered{Skipped: p.gaps(slices.ContainsFunc(result.Objects, isGiven)), Broken: p.broken})
		}
		for _, p := range readers {
			result.Inputs = append(result.Inputs, p.files()...)
		}
		return result
	}
	return u
}

func pipelineOf(r *unit.Revision, name string) *pipeline {
	if r.IsStream(name) {
		return nil
	}
	return pipelineOver(r, path.Dir(name))
}

func addFile(result *unit.Rendered, r *unit.Revision, name string, parse parser) {
	file, p := r.File(name), pipelineOf(r, name)
	objects, err := parse(file)
	if err != nil || file.Absent {
		result.Unreadable = append(result.Unreadable, file)
	}
	if len(objects) == 0 {
		if encrypted := r.Encrypted(name); encrypted != nil {
			result.Skipped = append(result.Skipped, *encrypted)
		}
	}
	if p == nil {
		result.Objects = append(result.Objects, objects...)
		return
	}
	for i, written := range objects {
		set, broken := p.run(written)
		if set == nil {
			continue
		}
		result.Objects, result.Broken = append(result.Objects, set), cmp.Or(result.Broken, broken)
		if !r.IsBase && set.IsGKE() && r.Comparison.Touches(name) {
			result.Findings = append(result.Findings, handEdits(r.Other().File(name), i, written, set)...)
		}
	}
}

// handEdits warns of the values that the change edits and that the pipeline writes over.
func handEdits(before *krm.File, index int, written, set *krm.Object) []plan.Finding {
	old, _ := before.Objects()
	if index >= len(old) || old[index].Kind != written.Kind {
		return nil
	}
	var findings []plan.Finding
	for _, field := range overwritten(written, set) {
		was, existed := old[index].At(field)
		is, _ := written.WithUnknowns().At(field)
		rendered, _ := set.At(field)
		isEdited := existed && !jsontree.IsUnknown(is) && !jsontree.Equal(was, is)
		if !isEdited || jsontree.Equal(is, rendered) {
			continue
		}
		by := "a mutator"
		if setting, isSet := set.Setting(field); isSet {
			by = "the setter " + setting.Setters[0].Name
		}
		findings = append(findings, plan.Finding{
			Rule: ruleid.StaleSetter, Severity: plan.Warning, Resource: set.ID(), Field: field, Position: written.Written(field),
			Message: fmt.Sprintf("%s is edited to %s, but kpt fn render sets it to %s from %s. The plan follows the pipeline; a sync that applies the file as written does not.",
				field, shown(field, is), shown(field, rendered), by),
		})
	}
	return findings
}

func shown(field string, value any) string { return jsontree.Format(secret.Hide(field, value)) }

// overwritten returns the fields under a setter comment, and the others that a pipeline has changed.
func overwritten(written, mutated *krm.Object) []string {
	fields := mutated.SetFields()
	if !mutated.IsDerived() {
		return fields
	}
	krm.MapLeaves(written.Value, "", func(field string, leaf any) any {
		isListed := slices.ContainsFunc(fields, func(other string) bool { return jsontree.Within(field, other) })
		if now, _ := mutated.At(field); !isListed && !jsontree.Equal(now, leaf) {
			fields = append(fields, field)
		}
		return nil
	})
	return fields
}

// AsWritten reports whether the mutators of a file's package would leave it as it is.
func AsWritten(r *unit.Revision, name string) bool {
	p := pipelineOf(r, name)
	objects, _ := r.File(name).Objects()
	return !slices.ContainsFunc(objects, func(written *krm.Object) bool {
		set, _ := p.run(written)
		return set == nil || !set.Same(written)
	})
}

// Inputs returns the files that say how the packages over a file render it.
func Inputs(r *unit.Revision, name string) []string {
	var inputs []string
	for _, p := range pipelineOf(r, name).chain() {
		inputs = append(inputs, p.inputs...)
	}
	return inputs
}
