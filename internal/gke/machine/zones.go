package machine

import (
	_ "embed"
	"slices"
	"strings"
	"sync"
)

// ZonesDate is when the table of zones was read from its sources.
const ZonesDate = "October 2026"

//go:embed zones.txt
var zonesText string

type zoneTable struct {
	// offers holds the hardware of each zone, and zones the zones of each region.
	offers, zones map[string][]string
	// listed holds all the hardware that some zone offers.
	listed map[string]bool
}

var zones = sync.OnceValue(func() zoneTable {
	table := zoneTable{offers: map[string][]string{}, zones: map[string][]string{}, listed: map[string]bool{}}
	for line := range strings.Lines(zonesText) {
		if strings.HasPrefix(line, "#") {
			continue
		}
		words := strings.Fields(line)
		zone, offered := words[0], words[1:]
		region := zone[:strings.LastIndexByte(zone, '-')]
		table.offers[zone], table.zones[region] = offered, append(table.zones[region], zone)
		for _, name := range offered {
			table.listed[name] = true
		}
	}
	return table
})

// ZonesOf lists the ordinary zones of a region. It returns nil for a region that the table lacks.
func ZonesOf(region string) []string { return zones().zones[region] }

// IsMissingFrom reports whether a zone is known to lack a machine type or an attachable GPU. It never is, where
// the table does not list both.
func IsMissingFrom(zone, hardware string) bool {
	table := zones()
	candidates := []string{strings.TrimSuffix(hardware, workstation)}
	if t, isMachine := Parse(hardware); isMachine {
		candidates = []string{t.Series.Name + "-" + t.Class, t.Series.Name}
	}
	index := slices.IndexFunc(candidates, func(name string) bool { return table.listed[name] })
	offered := table.offers[zone]
	return index >= 0 && offered != nil && !slices.Contains(offered, candidates[index])
}
