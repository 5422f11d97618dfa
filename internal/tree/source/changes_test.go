package source

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

const (
	twoFiles = "git init -q -b main r; cd r; mkdir gke; echo 1 >gke/a; echo 1 >top; commit\n"
	// withSubmodule adds the submodule sub, which holds x, and then commits a change to x.
	withSubmodule = `git init -q ../s; (cd ../s; echo 1 >x; commit); git -c protocol.file.allow=always submodule -q add ../s sub; commit
		(cd sub; echo 2 >x; commit); commit
		`
	sealed = "git config filter.seal.clean 'gzip -n'; git config filter.seal.smudge gunzip; echo 's filter=seal' >.gitattributes; echo 1 >s; commit\n"
	behind = "git checkout -qb topic; echo 2 >top; commit; git checkout -q main; echo 1 >theirs; commit; git checkout -q topic\n"
)

// differing shows each change as name:base>head, and each blind spot as name?.
func differing(pair *Pair) string {
	text := func(tree *Tree, name string) string {
		data, _ := tree.Read(name)
		return strings.TrimSpace(string(data))
	}
	var shown []string
	for _, name := range pair.Changes() {
		if name != ".gitmodules" && name != ".gitignore" {
			shown = append(shown, fmt.Sprintf("%s:%s>%s", name, text(pair.Base, name), text(pair.Head, name)))
		}
	}
	for _, spot := range pair.Blindspots() {
		shown = append(shown, spot.File+"?")
	}
	return strings.Join(shown, " ")
}

func TestChanges(t *testing.T) {
	head, parent := Options{Base: "HEAD"}, Options{Base: "HEAD~1"}
	for name, c := range map[string]struct {
		script  string
		options Options
		want    string
	}{
		"nothing":                   {"touch top; chmod +x gke/a", head, ""},
		"edited, removed and added": {"echo 2 >gke/a; rm top; echo 1 >new", head, "gke/a:1>2 new:>1 top:1>"},
		"edited back":               {"echo 2 >top; commit; echo 1 >top", parent, ""},
		"staged":                    {"echo 2 >top; git add top; echo 3 >top; echo 2 >gke/a", Options{Staged: true}, "top:1>2"},
		"before the first commit":   {"rm -rf .git; git init -q; git add top", Options{Staged: true}, "top:>1"},
		"outside the paths":         {"echo 2 >top; echo 1 >new", Options{Base: "HEAD", Paths: []string{"gke"}}, "new:>1 top:1>2"},
		"through links":             {"ln -s ../top gke/b; ln -s gke c; commit; echo 2 >top", head, "c/b:1>2 gke/b:1>2 top:1>2"},
		"a link turned":             {"echo 2 >two; ln -s top b; commit; ln -sf two b", head, "b:1>2"},
		"ignored":                   {"echo out >.gitignore; echo 1 >out", head, ""},
		"no longer tracked":         {"echo gke >.gitignore; git rm -rq --cached gke", head, "gke/a:1>1"},
		"line ends":                 {"git config core.autocrlf true; rm top; git checkout -q top", head, ""},
		"assumed unchanged":         {"git update-index --assume-unchanged top gke/a; echo 2 >top", head, "top:1>2"},
		"skip-worktree":             {"git update-index --skip-worktree top gke/a; echo 2 >top", head, "top:1>2"},
		"a filter":                  {sealed + "touch s", head, ""},
		"edited under a filter":     {sealed + "echo 2 >s; commit; echo 3 >s; git add s; echo 4 >s", Options{Base: "HEAD~1", Staged: true}, "s:1>3"},
		"sparse":                    {"git sparse-checkout set other", head, ""},
		"changed outside the cone":  {"echo 2 >gke/a; commit; git sparse-checkout set --sparse-index other", parent, "gke/a:1>2"},

		"behind":            {behind, Options{Base: "main"}, "top:1>2"},
		"behind, exactly":   {behind, Options{Base: "main", ExactBase: true}, "theirs:1> top:1>2"},
		"three dots":        {behind + "echo 3 >top", Options{Base: "main...HEAD"}, "top:1>3"},
		"another branch":    {behind + "git checkout -q main", Options{Base: "...topic"}, "top:1>2"},
		"two dots":          {behind + "git checkout -q main", Options{Base: "main..topic"}, "top:1>2"},
		"while merging":     {behind + "git -c user.name=t -c user.email=t@example.com merge -q --no-commit main", Options{Base: "main"}, "top:1>2"},
		"no shared history": {"git checkout -q --orphan other; echo 2 >top; commit", Options{Base: "main"}, "top:1>2"},

		"a submodule":                  {withSubmodule, parent, "sub/x:1>2"},
		"edited in a submodule":        {withSubmodule + "echo 3 >sub/x", head, "sub/x:2>3"},
		"an absent submodule":          {withSubmodule + "rm -rf sub/.git sub/x .git/modules", parent, "sub?"},
		"absent and unchanged":         {withSubmodule + "rm -rf sub/.git sub/x .git/modules", head, ""},
		"absent and outside the paths": {withSubmodule + "rm -rf sub/.git sub/x .git/modules", Options{Base: "HEAD~1", Paths: []string{"gke"}}, "sub:>"},
		"a submodule put away":         {withSubmodule + "git submodule -q deinit -f sub", parent, "sub/x:1>2"},
		"a submodule left behind":      {withSubmodule + "git -C sub checkout -q HEAD~1", parent, "sub?"},
		"a moved submodule":            {withSubmodule + "git mv sub moved", head, "moved/x:>2 sub/x:2>"},
		"a removed submodule":          {withSubmodule + "git rm -qf sub", head, "sub/x:2>"},
		"removed without a trace":      {withSubmodule + "git rm -qf sub; rm -rf .git/modules", head, "sub?"},

		"a folder": {"cp -r gke ../old; echo 2 >gke/b", Options{Base: "../old", Paths: []string{"gke"}}, "gke/b:>2"},
		"rendered folders": {
			"echo '*.yaml' >.gitignore; mkdir old; echo 1 >old/c.yaml; echo 2 >gke/c.yaml; echo 2 >gke/d.yaml; cp gke/a old",
			Options{Base: "old", Paths: []string{"gke"}}, "gke/c.yaml:1>2 gke/d.yaml:>2",
		},
		"a rendered folder": {"echo '*.yaml' >.gitignore; echo 2 >gke/c.yaml", Options{Base: "HEAD", Paths: []string{"gke"}}, "gke/c.yaml:>2"},
		"another checkout":  {"echo out >.gitignore; commit; git worktree add -q ../w; echo 1 >gke/out", Options{Base: "../w/gke", Paths: []string{"gke"}}, ""},
	} {
		t.Run(name, func(t *testing.T) {
			c.options.Dir = filepath.Join(inShell(t, twoFiles+c.script), "r")
			pair, err := Open(t.Context(), c.options)
			if err != nil {
				t.Fatal(err)
			}
			defer pair.Close()
			if got := differing(pair); got != c.want {
				t.Errorf("got %q, want %q", got, c.want)
			}
			for _, name := range append([]string{"gke/a", "top", "gke", "none"}, pair.Changes()...) {
				inPaths := pair.overlapsPaths(name)
				if inPaths && pair.Changed(name) != slices.Contains(pair.Changes(), name) {
					t.Errorf("Changed and Changes disagree on %s", name)
				}
			}
		})
	}
}

func TestViewsHaveTheirOwnChanges(t *testing.T) {
	pair, err := Open(t.Context(), Options{Dir: filepath.Join(inShell(t, twoFiles), "r"), Base: "HEAD"})
	if err != nil {
		t.Fatal(err)
	}
	defer pair.Close()
	before := differing(pair)
	edited := differing(pair.Edited(map[string][]byte{"top": []byte("2")}))
	if before != "" || edited != "top:1>2" {
		t.Errorf("got %q, and after an edit %q", before, edited)
	}
}

func TestTheMergeBaseIsNamed(t *testing.T) {
	pair, err := Open(t.Context(), Options{Dir: filepath.Join(inShell(t, twoFiles+behind), "r"), Base: "main"})
	if err != nil {
		t.Fatal(err)
	}
	defer pair.Close()
	if pair.BaseName != "main" || pair.MergeBase == nil || pair.MergeBase.Behind != 1 {
		t.Errorf("the base is %q, at %+v", pair.BaseName, pair.MergeBase)
	}
}

func TestAPartialCloneGetsItsSourcesAtOnce(t *testing.T) {
	dir := filepath.Join(inShell(t, twoFiles+`for n in 1 2 3 4 5 6; do echo $n$n >gke/$n.yaml; done; rm gke/a; commit
		git config uploadpack.allowFilter true; git clone -q --sparse --filter=blob:none "file://$PWD" ../partial`), "partial")
	countPacks := func() int {
		packs, _ := filepath.Glob(filepath.Join(dir, ".git/objects/pack/*.pack"))
		return len(packs)
	}
	before := countPacks()
	pair, err := Open(t.Context(), Options{Dir: dir, Base: "HEAD"})
	if err != nil {
		t.Fatal(err)
	}
	defer pair.Close()
	if head := contents(pair.Head); !strings.Contains(head, "gke/6.yaml=66") || countPacks() != before+1 {
		t.Errorf("%d downloads gave %s", countPacks()-before, head)
	}
}

// BenchmarkChanges finds one edit among 6,000 files.
func BenchmarkChanges(b *testing.B) {
	dir := inShell(b, `git init -q; for c in $(seq 1000); do mkdir c$c; for f in 1 2 3 4 5 6; do echo $c $f >c$c/$f.yaml; done; done
		sleep 1; commit; echo edit >c1/1.yaml`)
	for b.Loop() {
		pair, err := Open(b.Context(), Options{Dir: dir, Base: "HEAD"})
		if err != nil || len(pair.Changes()) != 1 {
			b.Fatal(err)
		}
		pair.Close()
	}
}
