package pipeline

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/gkeplan/gkeplan/internal/tree/source"
)

type files map[string]string

func (f files) read() *Pipelines {
	data := map[string][]byte{"infra/main.tf": nil, "envs/dev/main.tf": nil, "envs/prod/main.tf": nil}
	for name, text := range f {
		data[name] = []byte(text)
	}
	tree := source.Memory(nil, data).Head
	return Read(tree, slices.Sorted(maps.Keys(data)), func(name string) bool { return Interests[0].Marker(data[name]) })
}

// runs has a line for each run of Terraform: its folder, TF_VAR_ variables and arguments, with ? for an unknown.
func (f files) runs() (lines []string) {
	for _, call := range f.read().Calls(Terraform) {
		words := []string{call.Dir() + ":"}
		environment := call.Environment()
		for _, name := range slices.Sorted(maps.Keys(environment)) {
			if strings.HasPrefix(name, "TF_VAR_") {
				words = append(words, name+"="+environment[name].Value)
			}
		}
		words = append(words, call.Operands...)
		for _, flag := range call.Flags {
			if flag.Name != "chdir" {
				words = append(words, "-"+flag.Name+"="+flag.Value)
			}
		}
		lines = append(lines, ReplaceUnknown(strings.Join(words, " "), func(string) string { return "?" }))
	}
	return slices.Compact(lines)
}

const workflowFile = ".github/workflows/cd.yml"

var examples = map[string]struct {
	files files
	want  []string
}{
	"a script with no extension": {
		files{"bin/deploy": "#!/usr/bin/env bash\ncd \"$(dirname \"$0\")/../infra\"\nN=3\nterraform apply -auto-approve -var \"n=$N\" -var=s=$1\n"},
		[]string{"infra: apply -var=n=3 -var=s=?"}},
	"only exported variables reach a process": {
		files{"infra/a.sh": "TF_VAR_a=1\nexport TF_VAR_b=2\nTF_VAR_c=3 terraform apply\nterraform plan\n"},
		[]string{"infra: TF_VAR_b=2 TF_VAR_c=3 apply", "infra: TF_VAR_b=2 plan"}},
	"a loop, a function and an array": {
		files{"a.sh": "run() { local dir=envs/$1; shift; (cd $dir && terraform \"$@\"); }\nargs=(-var 'a=b c')\nfor e in dev prod; do run $e apply \"${args[@]}\"; done\n"},
		[]string{"envs/dev: apply -var=a=b c", "envs/prod: apply -var=a=b c"}},
	"a sourced file": {
		files{"a.sh": "set -a; . ./prod.env\nterraform -chdir=infra apply\n", "prod.env": "TF_VAR_n=4\n"}, []string{"infra: TF_VAR_n=4 apply"}},
	"a branch leaves a variable unknown": {
		files{"infra/a.sh": "N=1\nif [ \"$1\" = big ]; then N=9; fi\n${TF:-terraform} apply -var n=$N\n"}, []string{"infra: apply -var=n=?"}},
	"a case is decided by its caller": {
		files{"a.sh": "./b.sh prod\n", "b.sh": "case $1 in dev) N=1;; prod|live) N=9;; esac\ncd infra; terraform apply -var n=$N\n"},
		[]string{"infra: apply -var=n=9"}},
	"an echo runs nothing": {files{"a.sh": "echo terraform apply -var n=1\n# terraform apply\n"}, nil},
	"a matrix": {
		files{workflowFile: `on: push
env: {TF_VAR_region: eu}
jobs:
  apply:
    strategy:
      matrix:
        stage: [dev, prod, old]
        exclude: [stage: old]
        include: [{stage: prod, nodes: 9}]
    defaults: {run: {working-directory: "envs/${{ matrix.stage }}"}}
    steps:
    - run: echo "TF_VAR_late=yes" >> "$GITHUB_ENV"
    - run: terraform apply -var n=${{ matrix.nodes }} -var key=${{ secrets.KEY }}
`},
		[]string{
			"envs/dev: TF_VAR_late=yes TF_VAR_region=eu apply -var=n= -var=key=?",
			"envs/prod: TF_VAR_late=yes TF_VAR_region=eu apply -var=n=9 -var=key=?",
		}},
	"a reusable workflow and a composite action": {
		files{
			workflowFile: "on: push\njobs:\n  prod:\n    uses: ./.github/workflows/apply.yml\n    with: {stage: prod}\n",
			".github/workflows/apply.yml": "on:\n  workflow_call:\n    inputs: {stage: {type: string}, nodes: {default: 2}}\njobs:\n  apply:\n    steps:\n" +
				"    - uses: ./.github/actions/tf\n      with: {dir: 'envs/${{ inputs.stage }}'}\n      env: {TF_VAR_n: '${{ inputs.nodes }}'}\n",
			".github/actions/tf/action.yml": "runs:\n  using: composite\n  steps:\n  - run: terraform -chdir=${{ inputs.dir }} apply\n",
		},
		[]string{"envs/prod: TF_VAR_n=2 apply"}},
	"GitLab": {
		files{
			".gitlab-ci.yml": "include: [local: /ci/*.yml]\nvariables: {TF_VAR_n: 1}\napply:\n  extends: .tf\n  variables: {ROOT: envs/$STAGE}\n" +
				"  parallel: {matrix: [STAGE: [dev, prod]]}\n  script:\n  - !reference [.tf, enter]\n  - terraform apply\n",
			"ci/tf.yml": ".tf:\n  variables: {TF_VAR_n: 2}\n  enter: [cd $ROOT]\n",
		},
		[]string{"envs/dev: TF_VAR_n=2 apply", "envs/prod: TF_VAR_n=2 apply"}},
	"Cloud Build": {
		files{"ci/apply.yaml": "steps:\n- name: hashicorp/terraform:1.9\n  dir: infra\n  env: [TF_VAR_p=$PROJECT_ID]\n  args: [apply, -var, n=3]\n" +
			"- name: ubuntu\n  entrypoint: bash\n  args: [-c, 'N=4; cd envs/dev; terraform apply -var n=$$N']\n"},
		[]string{"infra: TF_VAR_p=? apply -var=n=3", "envs/dev: apply -var=n=4"}},
	"make": {
		files{
			"Makefile": "include vars.mk\nSTAGE ?= dev\nexport TF_VAR_n = $(NODES)\n\napply-%:\n\t@cd envs/$* && \\\n\t  $(TF) apply\n\n" +
				"big: NODES = 9\nbig: apply-prod\n\nany:\n\t$(TF) -chdir=infra plan -var-file=$(STAGE).tfvars\n",
			"vars.mk": "TF := terraform # pinned\nNODES = 2\n",
		},
		[]string{"envs/?: TF_VAR_n=2 apply", "envs/prod: TF_VAR_n=9 apply", "infra: TF_VAR_n=2 plan -var-file=?.tfvars"}},
	"make from a workflow": {
		files{workflowFile: "jobs: {a: {steps: [run: make -C infra N=5]}}\n", "infra/Makefile": "N = 1\napply:\n\tterraform apply -var n=$(N)\n"},
		[]string{"infra: apply -var=n=5", "infra: apply -var=n=1"}},
}

func TestTheCommandsOfEachFormat(t *testing.T) {
	for name, example := range examples {
		if diff := cmp.Diff(example.want, example.files.runs()); diff != "" {
			t.Errorf("%s (-want +got):\n%s", name, diff)
		}
		saved := files{}
		for name, text := range example.files {
			saved[name] = "\uFEFF" + strings.ReplaceAll(text, "\n", "\r\n")
		}
		if diff := cmp.Diff(example.want, saved.runs()); diff != "" {
			t.Errorf("%s, as Windows saves it (-want +got):\n%s", name, diff)
		}
	}
}

func TestAnUnknownChangesWithAllThatItIsComputedFrom(t *testing.T) {
	for _, script := range []string{
		"N=${N:-%d}", "N=$((M + %d))", "N=$(jq .size%d sizes.json)", "M=%d; N=${M%%0}$X", "N=${X%%%d}", "[ -n \"$X\" ] && N=%d", "case $X in a) N=%d;; *) N=0;; esac",
	} {
		valueWith := func(number int) string {
			return files{"a.sh": fmt.Sprintf(script, number) + "\nterraform apply -var n=$N"}.read().Calls(Terraform)[0].Value("var")
		}
		if IsKnown(valueWith(1)) || valueWith(1) == valueWith(2) {
			t.Errorf("%s gives %q and %q", script, valueWith(1), valueWith(2))
		}
	}
}

func TestWhatCallsItselfComesToAnEnd(t *testing.T) {
	for _, looping := range []files{
		{"a.sh": "f() { f; f; }; f"},
		{"a.sh": "./a.sh; ./a.sh; . ./a.sh"},
		{"a.sh": "A=x; f() { A=$A$A$A$A; f; }; f"},
		{"Makefile": "A = $(A) $(A)\ninclude Makefile\na: a\n\t$(MAKE) a $(A)\n"},
		{".gitlab-ci.yml": "include: [.gitlab-ci.yml]\na: {extends: [a, a], script: [!reference [a, script]]}\n"},
		{workflowFile: "jobs: {a: {uses: ./" + workflowFile + "}}\n"},
	} {
		if calls := looping.read().Calls(Terraform); len(calls) > 0 {
			t.Errorf("%v runs Terraform", looping)
		}
	}
}

func FuzzRead(f *testing.F) {
	for _, example := range examples {
		for name, text := range example.files {
			f.Add(name, text)
		}
	}
	f.Fuzz(func(t *testing.T, name, text string) {
		for _, command := range (files{name: text}).read().Commands {
			if len(command.Words) == 0 || Pattern(command.Path(command.Words[0])) == nil {
				t.Errorf("a command has no words: %+v", command)
			}
		}
	})
}
