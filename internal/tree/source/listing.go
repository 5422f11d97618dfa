package source

import (
	"io/fs"
	"iter"
	"strings"
	"unicode"
)

// The modes of Git's entries that are not files.
const (
	linkMode      = "120000"
	submoduleMode = "160000"
)

// gitEntry is one line of a revision or of the index. Its name starts from its own repository.
type gitEntry struct {
	name, mode, id string
	// conflicted marks one side of an unresolved merge.
	conflicted bool
	// sparse marks an entry that the work tree need not hold.
	sparse bool
	// unwatched marks one whose file Git does not look at: a sparse one, or one that is assumed unchanged.
	unwatched bool
}

// records yields the parts of output that git wrote with -z.
func records(output string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for record := range strings.SplitSeq(output, "\x00") {
			if record != "" && !yield(record) {
				return
			}
		}
	}
}

func (r *repository) listRevision(revision string) ([]gitEntry, error) {
	output, err := r.run("ls-tree", "-r", "-z", "--full-tree", revision)
	entries := make([]gitEntry, 0, strings.Count(output, "\x00"))
	for record := range records(output) {
		details, name, _ := strings.Cut(record, "\t") // mode, type, ID
		mode, _, _ := strings.Cut(details, " ")
		id := details[strings.LastIndexByte(details, ' ')+1:]
		// A tree can be made by hand to hold a name such as "..".
		if fs.ValidPath(strings.ToValidUTF8(name, "?")) {
			entries = append(entries, gitEntry{name: name, mode: mode, id: id})
		}
	}
	return entries, err
}

func (r *repository) listIndex() ([]gitEntry, error) {
	output, err := r.run("ls-files", "-z", "-v", "--stage")
	entries := make([]gitEntry, 0, strings.Count(output, "\x00"))
	for record := range records(output) {
		details, name, _ := strings.Cut(record, "\t") // status, mode, ID, stage
		status, details, _ := strings.Cut(details, " ")
		mode, details, _ := strings.Cut(details, " ")
		id, stage, _ := strings.Cut(details, " ")
		sparse := strings.EqualFold(status, "S")
		assumedUnchanged := strings.ContainsFunc(status, unicode.IsLower)
		entries = append(entries, gitEntry{name: name, mode: mode, id: id,
			conflicted: stage != "0", sparse: sparse, unwatched: sparse || assumedUnchanged})
	}
	return entries, err
}
