package machine

import (
	"slices"
	"strings"
)

// SSDSupport is how a series takes Local SSDs.
type SSDSupport int

// The kinds of support. The zero value draws no finding.
const (
	SomeSSD    SSDSupport = iota
	NoSSD                 // none at all
	BundledSSD            // only as an -lssd type
)

// Series is a family of machine types. An empty Disks means that only its name is known.
type Series struct {
	// Name is the prefix of its types.
	Name string
	// Disks are the types that it can attach, of DiskTypes.
	Disks []string
	// ToleratedDisks are ruled out by the documentation, and yet known to run.
	ToleratedDisks []string
	SSD            SSDSupport
	// NeedsGVNIC means that it has no VirtIO network interface.
	NeedsGVNIC bool
	// Confidential holds its confidential instance types.
	Confidential []string
	// Platforms are the CPU platforms that it runs on, where they are known.
	Platforms []string

	// class limits the row to one class of the series.
	class      string
	ssdChoices []ssdChoice
	custom     *customShape
}

type ssdChoice struct {
	upToCPUs int
	counts   []int
}

// DiskTypes are the boot disk types.
var DiskTypes = []string{"pd-standard", "pd-balanced", "pd-ssd", "hyperdisk-balanced"}

// Platforms are the values of a minimum CPU platform.
var Platforms = []string{
	"Intel Sandy Bridge", "Intel Ivy Bridge", "Intel Haswell", "Intel Broadwell", "Intel Skylake", "Intel Cascade Lake",
	"Intel Ice Lake", "Intel Sapphire Rapids", "Intel Emerald Rapids", "Intel Granite Rapids",
	"AMD Rome", "AMD Milan", "AMD Genoa", "AMD Turin", "NVIDIA Grace", "Google Axion", "Ampere Altra",
}

var (
	persistent   = []string{"pd-standard", "pd-balanced", "pd-ssd"}
	noStandard   = []string{"pd-balanced", "pd-ssd", "hyperdisk-balanced"}
	hyperdisk    = []string{"hyperdisk-balanced"}
	sev          = []string{"SEV"}
	tdx          = []string{"TDX"}
	cascadeLake  = []string{"Intel Cascade Lake"}
	sapphire     = []string{"Intel Sapphire Rapids"}
	emeraldOrNew = []string{"Intel Emerald Rapids", "Intel Granite Rapids"}
	from1        = []int{1, 2, 4, 8, 16, 24}
	from2        = []int{2, 4, 8, 16, 24}
	from4        = []int{4, 8, 16, 24}
	from8        = []int{8, 16, 24}
)

// The common series come first, since the table is searched in order.
var allSeries = []Series{
	{Name: "e2", Disks: persistent, SSD: NoSSD,
		custom: &customShape{evenUpTo: 32, minGiB: 0.5, maxGiB: 8}},
	{Name: "n2", Disks: persistent, Platforms: []string{"Intel Cascade Lake", "Intel Ice Lake"},
		ssdChoices: []ssdChoice{{10, from1}, {20, from2}, {40, from4}, {80, from8}, {128, []int{16, 24}}},
		custom:     &customShape{evenUpTo: 32, thenBy: 4, thenUpTo: 80, minGiB: 0.5, maxGiB: 8, extendedGiB: 864}},
	{Name: "n1", Disks: persistent,
		Platforms:  []string{"Intel Sandy Bridge", "Intel Ivy Bridge", "Intel Haswell", "Intel Broadwell", "Intel Skylake"},
		ssdChoices: []ssdChoice{{96, []int{1, 2, 3, 4, 5, 6, 7, 8, 16, 24}}},
		custom:     &customShape{listed: []int{1}, evenUpTo: 96, minGiB: 0.9, maxGiB: 6.5, extendedGiB: 624}},
	{Name: "n2d", Disks: persistent, Confidential: []string{"SEV", "SEV_SNP"}, Platforms: []string{"AMD Rome", "AMD Milan"},
		ssdChoices: []ssdChoice{{16, from1}, {48, from2}, {80, from4}, {224, from8}},
		custom:     &customShape{listed: []int{2, 4, 8}, thenBy: 16, thenUpTo: 96, minGiB: 0.5, maxGiB: 8, extendedGiB: 768}},
	{Name: "n4", Disks: hyperdisk, SSD: NoSSD, NeedsGVNIC: true, Platforms: emeraldOrNew,
		custom: &customShape{evenUpTo: 80, minGiB: 2, maxGiB: 8, extendedGiB: 640}},
	{Name: "n4a", Disks: hyperdisk, SSD: NoSSD, NeedsGVNIC: true,
		custom: &customShape{thenBy: 1, thenUpTo: 64, minGiB: 2, maxGiB: 8, extendedGiB: 512}},
	{Name: "n4d", Disks: hyperdisk, SSD: NoSSD, NeedsGVNIC: true, Platforms: []string{"AMD Turin"},
		custom: &customShape{listed: []int{2, 4, 8}, thenBy: 16, thenUpTo: 96, minGiB: 0.5, maxGiB: 8, extendedGiB: 768}},
	{Name: "t2d", Disks: persistent, SSD: NoSSD, Platforms: []string{"AMD Milan"}},
	{Name: "t2a", Disks: persistent, SSD: NoSSD, NeedsGVNIC: true, Platforms: []string{"Ampere Altra"}},
	{Name: "c2", Disks: persistent, Platforms: cascadeLake,
		ssdChoices: []ssdChoice{{8, []int{1, 2, 4, 8}}, {16, []int{2, 4, 8}}, {30, []int{4, 8}}, {60, []int{8}}}},
	{Name: "c2d", Disks: persistent, Confidential: sev, Platforms: []string{"AMD Milan"},
		ssdChoices: []ssdChoice{{16, []int{1, 2, 4, 8}}, {32, []int{2, 4, 8}}, {56, []int{4, 8}}, {112, []int{8}}}},
	{Name: "c3", Disks: noStandard, SSD: BundledSSD, NeedsGVNIC: true, Confidential: tdx, Platforms: sapphire},
	{Name: "c3d", Disks: noStandard, SSD: BundledSSD, NeedsGVNIC: true, Confidential: sev, Platforms: []string{"AMD Genoa"}},
	{Name: "c4", Disks: hyperdisk, SSD: BundledSSD, NeedsGVNIC: true, Confidential: tdx, Platforms: emeraldOrNew},
	{Name: "c4a", Disks: hyperdisk, SSD: BundledSSD, NeedsGVNIC: true, Platforms: []string{"Google Axion"}},
	{Name: "c4d", Disks: hyperdisk, SSD: BundledSSD, NeedsGVNIC: true, Confidential: sev, Platforms: []string{"AMD Turin"}},
	{Name: "c4n", SSD: NoSSD},
	{Name: "g2", Disks: []string{"pd-balanced", "pd-ssd"}, ToleratedDisks: []string{"pd-standard"}, Platforms: cascadeLake,
		ssdChoices: []ssdChoice{{16, []int{1}}, {24, []int{2}}, {32, []int{1}}, {48, []int{4}}, {96, []int{8}}}},
	{Name: "g4", Disks: hyperdisk, NeedsGVNIC: true, Confidential: sev},
	{Name: "a2", Disks: persistent, Platforms: cascadeLake},
	{Name: "a3", class: "ultragpu", Disks: hyperdisk, NeedsGVNIC: true},
	{Name: "a3", Disks: noStandard, NeedsGVNIC: true, Confidential: tdx, Platforms: sapphire},
	{Name: "a4", Disks: hyperdisk, NeedsGVNIC: true},
	{Name: "a4x", Disks: hyperdisk, NeedsGVNIC: true},
	{Name: "h3", Disks: []string{"pd-balanced", "hyperdisk-balanced"}, SSD: NoSSD, NeedsGVNIC: true},
	{Name: "h4d", Disks: hyperdisk, NeedsGVNIC: true},
	{Name: "m1", Disks: DiskTypes},
	{Name: "m2", Disks: DiskTypes, SSD: NoSSD},
	{Name: "m3", Disks: noStandard, NeedsGVNIC: true},
	{Name: "m4", Disks: hyperdisk, SSD: NoSSD, NeedsGVNIC: true},
	{Name: "m4n", Disks: hyperdisk, SSD: NoSSD, NeedsGVNIC: true},
	{Name: "z3", Disks: noStandard, NeedsGVNIC: true},
	{Name: "z4d", Disks: hyperdisk, NeedsGVNIC: true},
	{Name: "z4m", Disks: hyperdisk, NeedsGVNIC: true},
	{Name: "f1"}, {Name: "g1"}, {Name: "x4"},
}

func findSeries(name, class string) *Series {
	for i := range allSeries {
		series := &allSeries[i]
		if series.Name == name && (series.class == "" || series.class == class) {
			return series
		}
	}
	return nil
}

// ArmSeries names those whose processors are Arm's.
const ArmSeries = "t2a c4a n4a a4x"

// IsArm reports whether the series is one of those.
func (s *Series) IsArm() bool { return slices.Contains(strings.Fields(ArmSeries), s.Name) }

// CannotAttach reports whether the series is known to take no volume of a type of Persistent Disk.
func (s *Series) CannotAttach(diskType string) bool {
	isKnown := len(s.Disks) > 0 && slices.Contains(persistent, diskType)
	return isKnown && !slices.Contains(s.Disks, diskType) && !slices.Contains(s.ToleratedDisks, diskType)
}

// String is the name as Google's documents write it, such as N2D.
func (s *Series) String() string { return strings.ToUpper(s.Name) }
