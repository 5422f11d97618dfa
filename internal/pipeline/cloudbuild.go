package pipeline

import (
	"os"
	"path"
	"strings"

	"github.com/gkeplan/gkeplan/internal/krm"
)

func isCloudBuild(r *reader, name string) bool {
	if !krm.IsManifest(name) || !r.hasSteps(name) {
		return false
	}
	steps := r.document(name).get("steps").items()
	// Other systems have steps too, and give them an image besides a name.
	return len(steps) > 0 && steps[0].get("name").value != nil && steps[0].get("image").value == nil
}

// readCloudBuild takes the workspace to be the repository, or else the file's folder, as with gcloud builds submit.
func readCloudBuild(r *reader, name string) {
	build := r.document(name)
	job := r.start(name, ".", path.Dir(name))
	substitute := func(text string) string {
		return expandVariables(text, func(name string) string {
			if given := build.get("substitutions", name); given.value != nil {
				return overridable(given.text(), name) // a trigger may give another
			}
			return "${" + name + "}"
		})
	}
	for _, step := range build.get("steps").items() {
		s := job.process()
		for _, entry := range append(build.get("options", "env").items(), step.get("env").items()...) {
			variable, value, _ := strings.Cut(substitute(entry.text()), "=")
			s.export(variable, expandVariables(value, func(name string) string { return unknown(name) }), entry.place())
		}
		if dir := step.get("dir"); dir.value != nil {
			s.enter(substitute(dir.text()))
		}
		if script := step.get("script"); script.value != nil {
			s.run(substitute(script.text()), script.place())
			continue
		}
		image, _, _ := strings.Cut(path.Base(step.get("name").text()), ":")
		words := []string{step.get("entrypoint").or(node{value: image}).text()}
		for _, argument := range step.get("args").items() {
			words = append(words, settleSubstitutions(substitute(argument.text()), words[0]))
		}
		s.call(words, step.place())
	}
}

// settleSubstitutions makes the built-in substitutions unknown, unless a shell is yet to read them.
func settleSubstitutions(argument, program string) string {
	if strings.HasSuffix(program, "sh") {
		return argument
	}
	return expandVariables(argument, func(name string) string { return unknown(name) })
}

// expandVariables fills in $NAME and ${NAME}, and makes $$ one dollar.
func expandVariables(text string, value func(name string) string) string {
	return os.Expand(text, func(name string) string {
		if name == "$" {
			return name
		}
		return value(name)
	})
}
