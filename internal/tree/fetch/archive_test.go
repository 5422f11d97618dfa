package fetch_test

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"io"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/ulikunitz/xz"
)

// noise is text that does not compress.
func noise(size int) string {
	data := make([]byte, size)
	must(rand.NewChaCha8([32]byte{}).Read(data))
	return string(data)
}

func symlink(name, target string) tar.Header {
	return tar.Header{Typeflag: tar.TypeSymlink, Name: name, Linkname: target}
}

func TestAnArchiveThatCannotBeTrustedIsRefusedWhole(t *testing.T) {
	whole := files{"a.tf": "first", "b.tf": noise(1 << 14)}
	folders := slices.Repeat([]tar.Header{{Typeflag: tar.TypeDir, Name: "empty/"}}, 1<<13)
	var copies []tar.Header
	for _, name := range strings.Split("abcdefgh", "") {
		copies = append(copies, symlink(name, "large"))
	}
	for name, c := range map[string]struct{ archive, want string }{
		"a path upwards":        {tarball(files{"main.tf": "", "a/../../left": "x"}), "leads out"},
		"an absolute path":      {tarball(files{"/left": "x"}), "leads out"},
		"a zip's path upwards":  {zipFile(files{"../left": "x"}), "leads out"},
		"backslashes":           {zipFile(files{`..\left`: "x"}), "leads out"},
		"half a tarball":        {tarball(whole)[:1<<13], "not a whole"},
		"half a zip":            {zipFile(whole)[:1<<13], "not a whole"},
		"a damaged tarball":     {strings.Replace(tarball(files{"a.tf": noise(1 << 17)}), noise(1 << 17)[1<<16:][:4], "oops", 1), "not a whole"},
		"a tarball that swells": {tarball(files{"a.tf": strings.Repeat("x", 2<<20)}), "larger than the limit"},
		"a zip that swells":     {zipFile(files{"a.tf": strings.Repeat("x", 2<<20)}), "larger than the limit"},
		"links that swell":      {tarball(files{"large": strings.Repeat("x", 1<<18)}, copies...), "larger than the limit"},
		"folders before a file": {tarball(nil, append(folders, tar.Header{Name: "last.tf"})...), "larger than the limit"},
	} {
		t.Run(name, func(t *testing.T) {
			s := newServer(t)
			s.reply("/gke", c.archive)
			options := fetching(t, s)
			options.MaxSize = 1 << 20
			module(t, options, s.url+"/gke?archive=tar.gz", "").wantError(t, c.want)
			wantNothingStored(t, options)
		})
	}
}

func TestLinksLeadOnlyWithinTheArchive(t *testing.T) {
	outside := repository(t.TempDir())
	outside.write(files{"private.tf": secret})
	s := newServer(t)
	s.reply("/gke.tgz", tarball(files{"shared/versions.tf": "versions", "shared.tf": "beside", "top.tf": "top"},
		symlink("gke/file.tf", "../shared/versions.tf"),
		symlink("gke/chain.tf", "file.tf"),
		symlink("gke/folder", "../shared"),
		symlink("shared/inner.tf", "../top.tf"),
		tar.Header{Typeflag: tar.TypeLink, Name: "gke/hard.tf", Linkname: "./top.tf"},
		symlink("gke/absolute.tf", string(outside)+"/private.tf"),
		symlink("gke/upwards.tf", strings.Repeat("../", 20)+string(outside)+"/private.tf"),
		symlink("gke/loop", ".."),
		symlink("gke/self", "self"),
		symlink("shared/broken", "nowhere"),
	))
	got := module(t, fetching(t, s), s.url+"/gke.tgz//gke", "")
	got.wantFile(t, "file.tf", "versions")
	got.wantFile(t, "chain.tf", "versions")
	got.wantFile(t, "folder/versions.tf", "versions")
	got.wantFile(t, "folder/inner.tf", "top")
	got.wantFile(t, "hard.tf", "top")
	if names, want := must(got.tree.List("gke")), []string{"chain.tf", "file.tf", "folder", "hard.tf"}; !slices.Equal(names, want) {
		t.Errorf("the folder holds %q, want %q", names, want)
	}
}

func TestATarArchiveMayBeCompressedWithXZ(t *testing.T) {
	var compressed bytes.Buffer
	writer := must(xz.NewWriter(&compressed))
	must(io.Copy(writer, must(gzip.NewReader(strings.NewReader(tarball(files{"main.tf": "module"}))))))
	if err := writer.Close(); err != nil {
		t.Fatal(err)
	}
	s := newServer(t)
	s.reply("/gke.tar.xz", compressed.String())
	module(t, fetching(t, s), s.url+"/gke.tar.xz", "").wantFile(t, "main.tf", "module")
}
