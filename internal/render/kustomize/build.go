package kustomize

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"
	"sync"

	jsonpatch "gopkg.in/evanphx/json-patch.v4"
	"sigs.k8s.io/kustomize/api/krusty"
	"sigs.k8s.io/kustomize/api/resmap"
	"sigs.k8s.io/kustomize/api/resource"
	"sigs.k8s.io/kustomize/api/types"

	"github.com/gkeplan/gkeplan/internal/plan"
	"github.com/gkeplan/gkeplan/internal/support/jsontree"
	"github.com/gkeplan/gkeplan/internal/support/lazyregexp"
	"github.com/gkeplan/gkeplan/internal/support/sops"
	"github.com/gkeplan/gkeplan/internal/unit"
)

// maxCopied is how many bytes the copy operations of one JSON patch may add.
const maxCopied = 1 << 20

// building guards kustomize's global schema and limits.
var building sync.Mutex

func (o *overlay) build() *unit.Rendered {
	result := &unit.Rendered{Broken: o.broken}
	files := &files{overlay: o, inflated: map[string]*unit.Rendered{}}
	for _, k := range o.distinct() {
		result.Skipped = append(result.Skipped, k.skipped...)
		for _, name := range slices.Sorted(maps.Keys(k.inflated)) {
			files.inflated[name] = k.inflated[name].Result()
			result.AddRemarks(files.inflated[name])
		}
	}
	for i, step := range result.Skipped {
		result.Skipped[i].SuggestsGKE = step.SuggestsGKE || step.Hides && o.patchesGKE()
	}
	if result.Broken != nil {
		return result
	}
	built, err := o.run(files)
	if err == nil {
		result.Inputs, err = files.read, files.collect(built, result)
	}
	if err != nil {
		result.Objects = nil
		result.Broken = cmp.Or(files.fault(), &plan.Gap{Position: o.top().place(""), Reason: buildError(err)})
	}
	return result
}

// run calls kustomize. That cannot be stopped, so a build that outgrows its limits is left running, and the
// whole run fails.
func (o *overlay) run(files *files) (resmap.ResMap, error) {
	var built resmap.ResMap
	var err error
	what := "building the kustomization in " + o.revision.Label(o.top().dir)
	stopped := o.revision.Comparison.Budget().Watch(what, func() {
		building.Lock()
		defer building.Unlock()
		defer func() {
			if recover() != nil { // it does on some malformed objects and patches
				err = errors.New("kustomize crashed on it")
			}
		}()
		jsonpatch.AccumulatedCopySizeLimit = maxCopied
		options := krusty.MakeDefaultOptions()
		options.LoadRestrictions = types.LoadRestrictionsNone // the tree is the fence
		built, err = krusty.MakeKustomizer(options).Run(files, files.path(o.top().dir))
	})
	if stopped != nil {
		files.abandoned.Store(true)
		return nil, stopped
	}
	return built, err
}

// collect turns what was built into objects.
func (f *files) collect(built resmap.ResMap, result *unit.Rendered) error {
	for _, rendered := range built.Resources() {
		if f.revision.Comparison.Interests.RoleOf(rendered.GetApiVersion(), rendered.GetKind(), rendered.GetName()) == 0 {
			f.noteEncrypted(rendered, result)
			continue
		}
		var value jsontree.Object
		text, err := rendered.MarshalJSON()
		if err == nil {
			err = json.Unmarshal(text, &value)
		}
		if err != nil {
			return err
		}
		object := f.trace(value, rendered, result)
		if object == nil {
			continue
		}
		if err := object.CheckSize(); err != nil {
			return err
		}
		result.Objects = append(result.Objects, object)
		f.revision.Comparison.Budget().Keep(object)
	}
	f.traceReplacements(result.Objects)
	f.concealCopies(result.Objects)
	if f.revision.IsForeign() {
		result.Stream = func() []byte {
			_ = built.RemoveOriginAnnotations() // the overlay that includes this base gives its own
			text, _ := built.AsYaml()
			return text
		}
	}
	return nil
}

// noteEncrypted records the file of an object whose kind is encrypted.
func (f *files) noteEncrypted(rendered *resource.Resource, result *unit.Rendered) {
	if !sops.IsValue(rendered.GetKind()) {
		return
	}
	if origin, _ := rendered.GetOrigin(); origin != nil {
		if gap := f.revision.Encrypted(path.Join(f.top().dir, origin.Path)); gap != nil {
			result.Skipped = append(result.Skipped, *gap)
		}
	}
}

var (
	wrapping     = lazyregexp.New(`^(accumulating (resources|components)( from '[^']*')?|accumulation err='.*?'(?:: recursed accumulation of path '[^']*')|accumulateDirectory|"?recursed accumulation of path '[^']*'|invalid Kustomization|json): `)
	quotedConfig = lazyregexp.New("(?s)trouble configuring builtin \\w+ with config: `.*`: ")
	quotation    = lazyregexp.New("(?s)(\n|\\\\n|\\{|map\\[|\\[patch|`).*")
)

// buildError keeps the cause in kustomize's message, without its wrapping or what it quotes from a file.
func buildError(err error) string {
	message := quotedConfig().ReplaceAllString(err.Error(), "")
	for wrapping().MatchString(message) {
		message = wrapping().ReplaceAllString(message, "")
	}
	message = strings.ReplaceAll(quotation().ReplaceAllString(message, "…"), virtualRoot()+"/", "")
	message, _, _ = strings.Cut(message, ": no matches for Id") // the same again
	return fmt.Sprintf("%.300s", message)
}
