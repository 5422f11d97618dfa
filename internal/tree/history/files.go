package history

import "context"

// Matches reports whether each of some paths is tracked, and is as a revision has it.
func (r Repository) Matches(ctx context.Context, revision string, paths []string) bool {
	if _, err := r.git(ctx, append([]string{"ls-files", "--error-unmatch", "--"}, literally(paths)...)...); err != nil {
		return false
	}
	args := []string{"diff", "--quiet", "--no-ext-diff", "--no-textconv", "--end-of-options", revision, "--"}
	_, err := r.git(ctx, append(args, literally(paths)...)...)
	return err == nil
}

// IsAsCommitted reports whether some paths hold just what HEAD does.
func (r Repository) IsAsCommitted(ctx context.Context, paths []string) bool {
	return r.Matches(ctx, "HEAD", paths)
}

func literally(paths []string) []string {
	pathspecs := make([]string, len(paths))
	for i, path := range paths {
		pathspecs[i] = ":(literal)" + path
	}
	return pathspecs
}
