package coverage

import (
	"bytes"
	"path"
	"slices"
	"strings"

	"github.com/gkeplan/gkeplan/internal/krm"
	"github.com/gkeplan/gkeplan/internal/support/lazyregexp"
	"github.com/gkeplan/gkeplan/internal/unit"
)

func hasExtension(name, extensions string) bool {
	return slices.Contains(strings.Fields(extensions), strings.TrimPrefix(strings.ToLower(path.Ext(name)), "."))
}

// isProse reports whether a file can speak of GKE without deploying it: a document, a picture, a policy, or
// something that a tool wrote.
func isProse(name string) bool {
	return hasExtension(name, `md markdown mdx rst adoc txt html htm pdf png jpg jpeg gif svg drawio excalidraw ipynb
		rego sentinel lua log snap golden txtar patch diff tfstate backup tfplan sarif lock sum bak orig`)
}

// programLanguages are those in which configuration is computed, by the extensions of their files.
var programLanguages = map[string]string{
	".jsonnet": "Jsonnet", ".libsonnet": "Jsonnet", ".cue": "CUE", ".k": "KCL", ".pkl": "Pkl", ".dhall": "Dhall",
	".ncl": "Nickel", ".nix": "Nix", ".star": "Starlark",
}

func isCode(name string) bool {
	return hasExtension(name, "ts js mjs cjs py go cs fs java kt scala rb")
}

func isTemplateFile(name string) bool {
	return hasExtension(name, "j2 jinja jinja2 tpl tmpl gotmpl template tftpl erb ejs mustache hbs liquid in envsubst")
}

var (
	testFile     = lazyregexp.New(`(^|/)(testdata|__tests__|test_[^/]*$)|[._](test|spec)\.\w+$`)
	gkeInProgram = lazyregexp.New(`(?i)container_?(cluster|node_?pool)`)
	gkeInPulumi  = lazyregexp.New(`[cC]ontainer(\.[vV]1\w*)?\.(New)?(Cluster|NodePool)|[/.]container\b(?s:.*)\b(new |New)?(Cluster|NodePool)(Args)?\(`)
	gkeResource  = lazyregexp.New(`resource"?[\s:{]+"?google_container_(cluster|node_pool)\b`)
)

const renderYourself = "Plan the rendered output instead, as in gkeplan plan new.yaml --base old.yaml."

// declaresGKE suspects a file that declares a cluster or a pool itself.
func declaresGKE(r *unit.Revision, name string) suspicion {
	if isProse(name) || testFile().MatchString(name) && isCode(name) {
		return suspicion{}
	}
	file := r.File(name)
	text, language := file.Text(), programLanguages[path.Ext(name)]
	namesKind := krm.KindKey("ContainerCluster")(text) || krm.KindKey("ContainerNodePool")(text)
	namesGroup := bytes.Contains(text, []byte("container.cnrm.cloud.google.com/"))
	switch {
	case language != "" && (file.Mentions.Any(krm.GKE|krm.Foreign) || gkeInProgram().Match(text)):
		return suspicion{"it declares GKE resources in " + language + ", which is not evaluated", renderYourself}
	case isCode(name):
		return declaresInCode(text, namesKind && namesGroup)
	case namesTerraformType(text) && gkeResource().Match(text):
		return suspicion{"it declares GKE resources, but no Terraform root module reads it", "Declare its root under units in .gkeplan.yaml, or give a plan with --terraform-plan."}
	case krm.IsManifest(name) && !file.IsTemplate():
		objects, err := file.Objects()
		if slices.ContainsFunc(objects, (*krm.Object).IsGKE) || err != nil && namesKind {
			return suspicion{"it holds a GKE object, but no unit deploys it", "Declare its folder under units in .gkeplan.yaml, or exclude it there."}
		}
	case namesKind || namesGroup && file.Mentions.Any(krm.GKE) && isTemplateFile(name):
		return suspicion{"it is a template of a GKE object, and what fills it in is not known", renderYourself}
	}
	return anotherTool(r, name)
}

func declaresInCode(text []byte, printsManifests bool) suspicion {
	lower := bytes.ToLower(text)
	switch {
	case bytes.Contains(lower, []byte("pulumi")) && (printsManifests || gkeInPulumi().Match(text)):
		return suspicion{"it declares GKE resources in a Pulumi program, which is never run", "Review pulumi preview, or exclude the project in .gkeplan.yaml."}
	case bytes.Contains(lower, []byte("cdktf")) && gkeInProgram().Match(text):
		return suspicion{"it declares GKE resources in a CDKTF program, which is never run", "Give its plan with --terraform-plan."}
	case printsManifests || bytes.Contains(lower, []byte("cdk8s")) && gkeInProgram().Match(text):
		return suspicion{"it is a program that makes GKE manifests, and is never run", renderYourself}
	}
	return suspicion{}
}
