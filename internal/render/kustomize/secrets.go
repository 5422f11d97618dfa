package kustomize

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/api/types"

	"github.com/gkeplan/gkeplan/internal/krm"
	"github.com/gkeplan/gkeplan/internal/support/jsontree"
	"github.com/gkeplan/gkeplan/internal/support/lazyregexp"
)

// BlindKey is the key of a generated Secret that stands for all its sources.
const BlindKey = "gkeplan.dev-fingerprint"

// blindSecret keeps a secret's sources out of the build, since they are seldom in Git and must never be
// shown. A fingerprint takes their place, so that a sync which reads the Secret sees an edit.
func (k *kustomization) blindSecret(generator *types.SecretArgs) {
	sources, pairs := jsontree.ListOf(generator.LiteralSources...), slices.Clone(generator.LiteralSources)
	for _, entry := range slices.Concat(generator.EnvSources, generator.FileSources) {
		key, file, hasKey := strings.Cut(entry, "=")
		if !hasKey {
			key, file = path.Base(entry), entry
		}
		name := path.Join(k.dir, file)
		data, _ := k.revision.Read(name)
		sources, k.inputs = append(sources, string(data)), append(k.inputs, name)
		if slices.Contains(generator.EnvSources, entry) {
			pairs = slices.AppendSeq(pairs, strings.Lines(string(data)))
		} else {
			pairs = append(pairs, key+"="+string(data))
		}
	}
	// The keys stay, for the replacements that copy them.
	blind := map[string]string{BlindKey: jsontree.Fingerprint(sources)}
	for _, pair := range pairs {
		if key, value, _ := strings.Cut(pair, "="); secretKey().MatchString(key) {
			blind[key] = jsontree.SensitivePlaceholder(key, value)
		}
	}
	generator.KvPairSources = types.KvPairSources{}
	for _, key := range slices.Sorted(maps.Keys(blind)) {
		generator.LiteralSources = append(generator.LiteralSources, key+"="+blind[key])
	}
}

var secretKey = lazyregexp.New(`^[\w.-]+$`)

// concealCopies puts a placeholder wherever a replacement or a variable has copied from a Secret.
func (o *overlay) concealCopies(objects []*krm.Object) {
	for _, k := range o.distinct() {
		for _, replacement := range k.allReplacements() {
			if replacement.Source != nil && isSensitiveSource(replacement.Source, objects) {
				concealTargets(replacement.Targets, objects)
			}
		}
		for _, variable := range k.Vars { //nolint:staticcheck // kustomize still runs them
			concealVariable(variable, objects)
		}
	}
}

func isSensitiveSource(source *types.SourceSelector, objects []*krm.Object) bool {
	field := cmp.Or(source.FieldPath, types.DefaultReplacementFieldPath)
	isData := !jsontree.Within(field, "metadata")
	return isData && source.Kind == "Secret" || slices.ContainsFunc(objects, func(o *krm.Object) bool {
		value, _ := o.At(field)
		return selects(source.ResId, o) && (isData && o.Kind == "Secret" || jsontree.HasSensitive(value))
	})
}

// listSelector matches the parts of a field path that choose among a list's items.
var listSelector = lazyregexp.New(`\.(\d+|\*|\[[^\]]*=[^\]]*\])(\.|$)`)

func concealTargets(targets []*types.TargetSelector, objects []*krm.Object) {
	for _, target := range targets {
		if target == nil || target.Select == nil {
			continue
		}
		isTarget := func(field string) bool {
			return slices.ContainsFunc(target.FieldPaths, func(written string) bool {
				plain := strings.NewReplacer("[", "", "]", "").Replace(listSelector().ReplaceAllString(written, "$2"))
				return jsontree.Within(jsontree.WithoutIndexes(field), plain)
			})
		}
		for i, o := range objects {
			if selects(target.Select.ResId, o) {
				objects[i] = conceal(o, func(field string, _ any) bool { return isTarget(field) })
			}
		}
	}
}

// concealVariable goes by the value, since the places that a variable may fill are not listed beside it.
func concealVariable(variable types.Var, objects []*krm.Object) {
	for _, source := range slices.Clone(objects) {
		value := jsontree.String(source.Value, variable.FieldRef.FieldPath)
		isSecret := source.Kind == "Secret" && variable.ObjRef.Kind == "Secret" && strings.Contains(source.Name, variable.ObjRef.Name)
		if !isSecret || value == "" || jsontree.Within(variable.FieldRef.FieldPath, "metadata") {
			continue
		}
		for i, o := range objects {
			objects[i] = conceal(o, func(field string, leaf any) bool {
				return jsontree.Within(field, "spec") && strings.Contains(jsontree.String(leaf, ""), value)
			})
		}
	}
}

func conceal(o *krm.Object, isCopy func(field string, leaf any) bool) *krm.Object {
	value := krm.MapLeaves(o.Value, "", func(field string, leaf any) any {
		if isCopy(field, leaf) {
			return jsontree.SensitivePlaceholder("", leaf)
		}
		return leaf
	})
	return cmp.Or(o.Derive(jsontree.Child(value, ""), nil), o)
}
