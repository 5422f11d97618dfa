package source

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/gkeplan/gkeplan/internal/tests/programs"
)

func TestMain(m *testing.M) {
	// In a hook, these would point git at the project's own repository.
	for _, variable := range os.Environ() {
		if name, _, _ := strings.Cut(variable, "="); strings.HasPrefix(name, "GIT_") {
			os.Unsetenv(name)
		}
	}
	os.Setenv("GIT_CONFIG_GLOBAL", os.DevNull)
	m.Run()
}

// inShell runs a script in a new folder, which it returns. In the script, "commit" commits everything.
func inShell(t testing.TB, script string) string {
	t.Helper()
	programs.Need(t, "sh")
	cmd := exec.Command("sh", "-ec", "commit() { git add -A; git -c user.name=test -c user.email=test@example.com commit -qm edit; }\n"+script)
	cmd.Dir = t.TempDir()
	if output, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, output)
	}
	return cmd.Dir
}

// contents shows each file under a tree's paths as path=text.
func contents(tree *Tree) string {
	var found []string
	for _, root := range tree.Paths {
		for _, file := range tree.Files(root, nil) {
			data, err := tree.Read(file.Name)
			if err != nil {
				data = []byte(err.Error())
			}
			if !strings.Contains(file.Name, ".git") {
				found = append(found, fmt.Sprintf("%s=%s", tree.Display(file.Name), strings.TrimSpace(string(data))))
			}
		}
	}
	return strings.Join(found, "; ")
}

func TestBaseAndHead(t *testing.T) {
	const repository = "git init -q r; cd r; mkdir gke; echo 1 >gke/a; echo 1 >top; commit\n"
	const outside = "it leads outside the repository"
	for name, c := range map[string]struct {
		script     string
		options    Options
		base, head string
	}{
		"a revision":         {"echo 2 >gke/a; rm top", Options{Dir: "r", Base: "HEAD"}, "gke/a=1; top=1", "gke/a=2"},
		"from a subfolder":   {"echo 2 >gke/a", Options{Dir: "r/gke", Base: "HEAD"}, "a=1", "a=2"},
		"a path above":       {"echo 2 >top", Options{Dir: "r/gke", Paths: []string{"../top"}, Base: "HEAD"}, "../top=1", "../top=2"},
		"from outside":       {"echo 2 >top", Options{Paths: []string{"r/top"}, Base: "HEAD"}, "r/top=1", "r/top=2"},
		"a deleted folder":   {"rm -r gke", Options{Dir: "r", Paths: []string{"gke"}, Base: "HEAD"}, "gke/a=1", ""},
		"spaces and accents": {"mkdir 'é à'; echo 1 >'é à/-b c'; commit; echo 2 >'é à/-b c'", Options{Dir: "r/é à", Base: "HEAD"}, "-b c=1", "-b c=2"},
		"the index":          {"echo 2 >top; git add top; echo 3 >top", Options{Dir: "r", Base: "HEAD", Staged: true}, "gke/a=1; top=1", "gke/a=1; top=2"},
		"the last commit":    {"echo 2 >top", Options{Dir: "r", Paths: []string{"top"}, OrLastCommit: true}, "top=1", "top=2"},
		"ignored files":      {"echo out >.gitignore; mkdir out; echo 1 >out/a; git init -q clone; echo 1 >clone/a", Options{Dir: "r", Base: "HEAD"}, "gke/a=1; top=1", "gke/a=1; top=1"},
		"a worktree":         {"git worktree add -q ../w; echo 2 >../w/gke/a", Options{Dir: "w/gke", Base: "HEAD"}, "a=1", "a=2"},
		"a submodule": {
			"git clone -q . ../s; git -c protocol.file.allow=always submodule -q add ../s sub; commit; cd sub; echo 2 >gke/a; commit",
			Options{Dir: "r", Paths: []string{"sub/gke"}, Base: "HEAD"}, "sub/gke/a=1", "sub/gke/a=2",
		},
		"a folder":        {"mkdir old; echo 0 >old/a", Options{Dir: "r", Paths: []string{"gke"}, Base: "old"}, "old/a=0", "gke/a=1"},
		"a folder within": {"mkdir gke/old; echo 0 >gke/old/a", Options{Dir: "r/gke", Base: "old"}, "old/a=0", "a=1"},
		"standard input":  {"", Options{Dir: "r/gke", Paths: []string{"-"}, Stdin: strings.NewReader("2"), Base: "HEAD"}, "a=1", "<stdin>=2"},
		"links":           {"ln -s ../top gke/b; ln -s . gke/self; commit; echo 2 >top", Options{Dir: "r/gke", Base: "HEAD"}, "a=1; b=1", "a=1; b=2"},
		"a loop of links": {
			"rm gke/a; ln -s a gke/b; ln -s b gke/a; commit", Options{Dir: "r/gke", Base: "HEAD"},
			"a=" + ErrLinkLoop.Error() + "; b=" + ErrLinkLoop.Error(), "a=" + ErrLinkLoop.Error() + "; b=" + ErrLinkLoop.Error(),
		},
		"links that leave": {
			`echo secret >../s; cd gke; ln -sf ../../s a; ln -s "$PWD/../../s" b; ln -s ../.. c; ln -s ../.git/config d; commit`, Options{Dir: "r/gke", Base: "HEAD"},
			strings.ReplaceAll("a=X; b=X; c=X; d=X", "X", outside), strings.ReplaceAll("a=X; b=X; c=X; d=X", "X", outside),
		},
	} {
		t.Run(name, func(t *testing.T) {
			c.options.Dir = filepath.Join(inShell(t, repository+c.script), c.options.Dir)
			pair, err := Open(t.Context(), c.options)
			if err != nil {
				t.Fatal(err)
			}
			defer pair.Close()
			if base, head := contents(pair.Base), contents(pair.Head); base != c.base || head != c.head {
				t.Errorf("got  %s → %s\nwant %s → %s", base, head, c.base, c.head)
			}
		})
	}
}

func TestRefusals(t *testing.T) {
	dir := filepath.Join(inShell(t, `mkdir out; echo secret >out/s; git init -q r; cd r; echo 1 >a; commit; git branch both; mkdir both
		git update-ref refs/remotes/origin/master HEAD; git symbolic-ref refs/remotes/origin/HEAD refs/remotes/origin/master
		ln -s ../out away; ln -s .git/../../out/s around; ln -s .git/config credentials`), "r")
	for want, options := range map[string]Options{
		"both a path and a Git revision":              {Base: "both"},
		"neither a folder nor a Git revision":         {Base: "origin/main"},
		"default branch is origin/master":             {Base: "origin/main"},
		`"--output=x" is neither`:                     {Base: "--output=x"},
		"cannot read gone: file does not exist":       {Paths: []string{"gone"}},
		"standard input: it is empty":                 {Paths: []string{"-"}, Stdin: strings.NewReader("---\n# nothing\n")},
		"cannot go with --staged":                     {Base: "HEAD...both", Staged: true},
		"cannot read away/s: it leads outside":        {Paths: []string{"away/s"}},
		"cannot read the base away: it leads outside": {Base: "away"},
	} {
		options.Dir = dir
		if _, err := Open(t.Context(), options); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
	pair, err := Open(t.Context(), Options{Dir: dir})
	if err != nil {
		t.Fatal(err)
	}
	defer pair.Close()
	for typed, want := range map[string]error{"around": ErrOutside, "credentials": ErrOutside, "away/s": ErrOutside, "../out/s": nil, "a": nil} {
		if _, err := pair.ReadFile(typed); !errors.Is(err, want) {
			t.Errorf("%s: got %v, want %v", typed, err, want)
		}
	}
}

func TestWriteFileKeepsModeAndLinks(t *testing.T) {
	dir := inShell(t, "echo old >a; chmod 600 a; ln -s a link")
	if err := WriteFile(filepath.Join(dir, "link"), []byte("new")); err != nil {
		t.Fatal(err)
	}
	data, _ := os.ReadFile(filepath.Join(dir, "a"))
	info, _ := os.Stat(filepath.Join(dir, "a"))
	if entries, _ := os.ReadDir(dir); string(data) != "new" || info.Mode() != 0o600 || len(entries) != 2 {
		t.Errorf("got %q with mode %v among %v", data, info.Mode(), entries)
	}
}
