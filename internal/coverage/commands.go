package coverage

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/gkeplan/gkeplan/internal/coverage/signs"
	"github.com/gkeplan/gkeplan/internal/pipeline"
	"github.com/gkeplan/gkeplan/internal/plan"
	"github.com/gkeplan/gkeplan/internal/render/helm"
	"github.com/gkeplan/gkeplan/internal/support/lazyregexp"
	"github.com/gkeplan/gkeplan/internal/unit"
)

// A command that bears on GKE, and that no unit follows, must be the same at both revisions.

// effect is such a command.
type effect struct {
	*pipeline.Command
	// reason completes "it changes a command that ".
	reason string
}

// editsCommand finds a changed file that has a say in a command which only one revision runs.
func (l *Ledger) editsCommand(c changed) *plan.Gap {
	name, head, base := c.name(), l.After.Pipelines(), l.Before.Pipelines()
	var edited []effect
	switch {
	case head.IsCutShort && head.Files[name]:
		return &plan.Gap{Reason: "the repository's pipelines take more than the limit of 200,000 steps to read", Remedy: "Exclude the scripts that deploy nothing in .gkeplan.yaml."}
	case head.Files[name] || base.Files[name]:
		edited = l.editedCommands()
	case slices.ContainsFunc(c[:], file.mayHoldCommands):
		edited = l.compare(pipeline.ReadLoosely(l.Head, name), pipeline.ReadLoosely(l.Base, name))
	}
	for _, each := range edited {
		if slices.Contains(each.Files(), name) {
			reason := fmt.Sprintf("it changes a command (%s:%d) that %s", l.Label(each.File), each.Line, each.reason)
			return &plan.Gap{Reason: reason, Remedy: signs.ReviewByHand}
		}
	}
	return nil
}

// unparsedPipeline finds a pipeline that does not parse at one revision, and that deploys to GKE at the other.
func (l *Ledger) unparsedPipeline(f file) *plan.Gap {
	fault := f.revision.Pipelines().Faults[f.Name]
	if fault == nil {
		return nil
	}
	deploysGKE := func(command *pipeline.Command) bool {
		if !slices.Contains(command.Files(), f.Name) {
			return false
		}
		_, reason := l.bearing(command, command.Call())
		return reason != ""
	}
	if !slices.ContainsFunc(f.revision.Other().Pipelines().Commands, deploysGKE) {
		return nil
	}
	return &plan.Gap{Reason: "it deploys GKE resources, and cannot be read at one revision: " + fault.Error(), Remedy: "Fix the file if it is still broken."}
}

// commandsFile matches the files of the other systems that run commands.
var commandsFile = lazyregexp.New(`(?i)\.(ya?ml|mk|ps1|bat|cmd|fish|groovy|just)$|(^|/)(package\.json|\.?justfile|(jenkins|tilt|earth|docker|rake|make)file[^/]*)$`)

func (f file) mayHoldCommands() bool {
	return commandsFile().MatchString(path.Base(f.Name)) && pipeline.NamesTool(f.Text()) && !helm.IsTemplate(f.revision, f.Name)
}

// compare returns the effects that only one of two revisions has.
func (l *Ledger) compare(head, base []*pipeline.Command) (edited []effect) {
	atHead, atBase := l.effectsOf(head), l.effectsOf(base)
	for _, sides := range [][2]map[string]effect{{atHead, atBase}, {atBase, atHead}} {
		for _, key := range slices.Sorted(maps.Keys(sides[0])) {
			if _, isInBoth := sides[1][key]; !isInBoth {
				edited = append(edited, sides[0][key])
			}
		}
	}
	return edited
}

// effectsOf returns them by all that decides what they do.
func (l *Ledger) effectsOf(commands []*pipeline.Command) map[string]effect {
	effects := map[string]effect{}
	for _, command := range commands {
		if command.Followed {
			continue
		}
		words, call := append(slices.Clone(command.Words), command.Conditions), command.Call()
		if call != nil {
			words = append(call.Rest(0), call.Tool.Names[0])
		}
		target, reason := l.bearing(command, call)
		if reason != "" {
			key := fmt.Sprintf("%q", slices.Concat([]string{target}, words, command.Input, command.Outputs, l.variablesRead(command, call, target)))
			effects[key] = effect{command, reason}
		}
	}
	return effects
}

// bearing says how a command bears on GKE, and through which source. The call may be nil.
func (l *Ledger) bearing(command *pipeline.Command, call *pipeline.Call) (target, reason string) {
	if call != nil && call.MayChange() {
		switch {
		case call.Tool == pipeline.Gcloud && changesGKE().MatchString(strings.Join(call.Operands, " ")):
			return "", "changes a cluster or a pool with gcloud, which is not modelled"
		case call.Tool == pipeline.Kubectl && namesKind().MatchString(strings.Join(slices.Concat(call.Operands, call.Input), " ")):
			return "", "changes a GKE object with kubectl, and is never run"
		}
		if target = l.deployedBy(call); target != "" {
			return target, "deploys " + l.Label(target) + " in a way that is not followed"
		}
	}
	if target = l.firstSource(command, writtenBy(command)); target != "" {
		return target, "writes to " + l.Label(target) + " or fills it in, and is never run"
	}
	if target = l.rootWrittenBy(command); target != "" {
		return target, "writes variables for " + l.Label(target) + ", and is never run"
	}
	for _, word := range slices.Concat(command.Words[1:], command.Input) {
		if name := command.Path(pipeline.Likely(word)); l.After.IsFile(name) && l.unplannedAt(name) != "" {
			return name, "reads " + l.Label(name) + ", which declares GKE resources and is not planned"
		}
	}
	return "", ""
}

var (
	changesGKE = lazyregexp.New(`\bcontainer (clusters|node-pools) `)
	namesKind  = lazyregexp.New(`(?i)\b(gcp)?container(cluster|nodepool)s?\b|container\.(cnrm|gcp)`)
	deploys    = lazyregexp.New(`(?i)apply|deploy|destroy|upgrade|terraform-github-actions|\.github/workflows/`)
)

// deployedBy returns the source of GKE resources that a tool is given, or "".
func (l *Ledger) deployedBy(call *pipeline.Call) string {
	switch call.Tool {
	case pipeline.Terraform:
		return firstMatch(l.sources().roots, pipeline.Likely(call.Dir()))
	case pipeline.Terragrunt:
		return l.sourceAt(call.Dir())
	case pipeline.Helm:
		return cmp.Or(l.chartOf(call), l.installedAs(call.Operand(1)))
	case pipeline.Kubectl:
		return l.firstSource(call.Command, slices.Concat(call.Values("f", "filename", "k", "kustomize"), pathsAmong(call.Input)))
	case pipeline.InPlace:
		return cmp.Or(l.firstSource(call.Command, slices.Concat(call.Values("f", "file"), pathsAmong(call.Operands))), l.packageIn(call.Dir()))
	}
	return ""
}

func (l *Ledger) chartOf(call *pipeline.Call) string {
	return l.firstSource(call.Command, append(call.Values("f", "values"), call.Operand(2)))
}

// installedAs returns the source of a release that a pipeline installs, for a command that gives only its name.
func (l *Ledger) installedAs(release string) string {
	for _, r := range l.Revisions() {
		for _, command := range r.Pipelines().Commands {
			call := command.Call()
			if call != nil && call.Tool == pipeline.Helm && call.Operand(1) == release && l.chartOf(call) != "" {
				return l.chartOf(call)
			}
		}
	}
	return ""
}

// packageIn returns a folder if its own kustomization, Kptfile or helmfile leads to GKE resources, and else "".
func (l *Ledger) packageIn(dir string) string {
	for _, base := range []string{"kustomization.yaml", "kustomization.yml", "Kptfile", "helmfile.yaml", "helmfile.yaml.gotmpl", "helmfile.d"} {
		if found := l.sourceAt(path.Join(dir, base)); found != "" {
			return path.Dir(found)
		}
	}
	return ""
}

// firstSource returns the first source that some words name, or "". A word that is wholly unknown names none.
func (l *Ledger) firstSource(command *pipeline.Command, words []string) string {
	for _, word := range words {
		known := pipeline.ReplaceUnknown(pipeline.Likely(word), func(string) string { return "" })
		if known == "" || known == "-" || strings.Contains(known, "\n") {
			continue
		}
		if found := l.sourceAt(command.Path(pipeline.Likely(word))); found != "" {
			return found
		}
	}
	return ""
}

// pathsAmong leaves out bare words, which are the names of folders only by chance, unless one follows build or template.
func pathsAmong(words []string) (paths []string) {
	for i, word := range words {
		if strings.ContainsAny(word, "/.") || i > 0 && slices.Contains([]string{"build", "kustomize", "apply", "render", "eval"}, words[i-1]) {
			paths = append(paths, word)
		}
	}
	return paths
}

// writtenBy returns the words that may name what a command edits or fills in, or hands to another repository's action.
func writtenBy(command *pipeline.Command) []string {
	words := slices.Clone(command.Outputs)
	arguments := command.Words[1:]
	isInPlace := slices.ContainsFunc(arguments, func(word string) bool { return strings.HasPrefix(word, "-i") || strings.HasPrefix(word, "--in") })
	switch program := path.Base(command.Words[0]); {
	case program == "envsubst":
		return slices.Concat(words, pathsAmong(command.Input))
	case isInPlace && slices.Contains([]string{"sed", "gsed", "yq", "perl", "hcledit"}, program):
		return slices.Concat(words, pathsAmong(arguments))
	case program == "cp" || program == "mv" || program == "ln" || program == "tee":
		return slices.DeleteFunc(append(words, command.Words[len(command.Words)-1]), func(word string) bool { return path.Clean(word) == "." })
	case command.Words[0] == pipeline.Uses && deploys().MatchString(arguments[0]):
		for _, input := range arguments[1:] {
			if key, value, _ := strings.Cut(input, "="); pathKey().MatchString(key) {
				words = append(words, value)
			}
		}
	}
	return words
}

// rootWrittenBy returns the Terraform root into which a command writes a new variable file, or "".
func (l *Ledger) rootWrittenBy(command *pipeline.Command) string {
	for _, word := range writtenBy(command) {
		if name := command.Path(word); unit.IsTerraform(name) {
			return firstMatch(l.sources().roots, path.Dir(name))
		}
	}
	return ""
}

// variablesRead returns those of a command's environment that it may read: the ones that its source names.
func (l *Ledger) variablesRead(command *pipeline.Command, call *pipeline.Call, target string) (read []string) {
	takesNone := call != nil && (call.Tool == pipeline.Helm || call.Tool == pipeline.Kubectl)
	if takesNone {
		return nil
	}
	environment := command.Environment()
	for _, name := range slices.Sorted(maps.Keys(environment)) {
		isSetting := strings.HasPrefix(name, "TF_CLI_ARGS") || name == "TF_WORKSPACE" || target == "" && strings.HasPrefix(name, "CLOUDSDK_")
		if isSetting || target != "" && l.identifiersIn(target)[strings.TrimPrefix(name, "TF_VAR_")] {
			read = append(read, name+"="+environment[name].Value)
		}
	}
	return read
}

type identifiersKey string

// identifiersIn returns the words of the sources at and below a name, at both revisions.
func (l *Ledger) identifiersIn(target string) map[string]bool {
	return unit.Memo(l.After, identifiersKey(target), func() map[string]bool {
		words := map[string]bool{}
		for _, r := range l.Revisions() {
			for _, found := range r.Files(target, r.Config.Excludes) {
				if found.Name != target && !l.sources().planned[found.Name] {
					continue
				}
				for _, word := range pipeline.Identifiers(string(r.File(found.Name).Text())) {
					words[word] = true
				}
			}
		}
		return words
	})
}
