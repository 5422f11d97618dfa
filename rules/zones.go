package rules

import (
	"path"
	"slices"

	"github.com/gkeplan/gkeplan/internal/gke"
	"github.com/gkeplan/gkeplan/internal/gke/machine"
	"github.com/gkeplan/gkeplan/internal/support/jsontree"
)

// zonesOfRegionalCluster is how many zones GKE chooses for a cluster that names none.
const zonesOfRegionalCluster = 3

// checkZones looks up a pool's hardware, where the change chooses that or its zones.
func (s site) checkZones() {
	hardware := []subject{machineType, ofNodes("accelerators"), ofPool("locations")}
	isEdited := func(part subject) bool { return s.edits(condition{subject: part}) }
	if !s.IsNew() && !slices.ContainsFunc(hardware, isEdited) {
		return
	}
	names := []string{s.read(machineType).Text()}
	for _, gpu := range jsontree.List(s.read(ofNodes("accelerators")).Value, "") {
		if jsontree.Int(gpu, "acceleratorCount") > 0 {
			names = append(names, path.Base(jsontree.String(gpu, "acceleratorType")))
		}
	}
	zones, isCertain := s.zones()
	for _, name := range names {
		lacking := slices.DeleteFunc(slices.Clone(zones), func(zone string) bool { return !machine.IsMissingFrom(zone, name) })
		isEverywhere := len(lacking) == len(zones)
		if len(lacking) == 0 || !isCertain && !isEverywhere && !s.leavesZonesToGKE() {
			continue
		}
		where := "where the pool has nodes"
		if !isCertain && !isEverywhere {
			where = "which GKE may choose for the pool"
		}
		s.ReportField(s.Name(s.pathOf(machineType)), "%s is not offered in the zone %s, %s, by Google's list of %s", name, alternatives(lacking), where, machine.ZonesDate)
		return
	}
}

// zones returns the pool's zones, or else all that it may have.
func (s site) zones() (zones []string, isCertain bool) {
	for _, given := range []any{s.read(ofPool("locations")).Value, s.OfCluster("locations").Value} {
		if zones = jsontree.Strings(given, ""); len(zones) > 0 {
			return zones, true
		}
		if jsontree.HasUnknown(s.stated(ofPool("locations"))) {
			break
		}
	}
	zones = machine.ZonesOf(gke.Region(s.Address.Location))
	return zones, s.leavesZonesToGKE() && len(zones) == zonesOfRegionalCluster
}

// leavesZonesToGKE reports whether the pool's cluster is declared as regional, and neither of them names a zone.
func (s site) leavesZonesToGKE() bool {
	cluster := s.Cluster()
	isRegional := cluster != nil && !gke.IsZone(s.Address.Location)
	return isRegional && cluster.Stated["locations"] == nil && s.stated(ofPool("locations")) == nil
}
