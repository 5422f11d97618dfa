package kpt

import (
	"bytes"
	"path"

	gitignore "github.com/monochromegane/go-gitignore"

	"github.com/gkeplan/gkeplan/internal/krm/yamldoc"
	"github.com/gkeplan/gkeplan/internal/tree/source"
	"github.com/gkeplan/gkeplan/internal/unit"
)

// ignoreRules are the .krmignore in force in a folder.
type ignoreRules struct {
	// file is "" where there is none.
	file    string
	matcher gitignore.IgnoreMatcher
	// all means that the folder itself is ignored.
	all bool
}

type ignoreKey string

// ignoreRulesOver follows kpt, which reads .krmignore beside a Kptfile. Outside a package other tools deploy the
// files, and they do not read it. A subpackage has its own rules, unless its parent ignores it whole.
func ignoreRulesOver(r *unit.Revision, dir string) ignoreRules {
	return unit.Memo(r, ignoreKey(dir), func() ignoreRules {
		var rules ignoreRules
		if dir != "." {
			rules = ignoreRulesOver(r, path.Dir(dir))
			rules.all = rules.ignores(dir, true)
		}
		if rules.all || !r.IsFile(path.Join(dir, Kptfile)) {
			return rules
		}
		name := path.Join(dir, ".krmignore")
		patterns, err := r.Read(name)
		if err != nil {
			return ignoreRules{}
		}
		return ignoreRules{file: name, matcher: gitignore.NewGitIgnoreFromReader(".", bytes.NewReader(yamldoc.Text(patterns)))}
	})
}

func (rules ignoreRules) ignores(name string, isDir bool) bool {
	return rules.all || rules.file != "" && rules.matcher.Match(source.Relative(path.Dir(rules.file), name), isDir)
}
