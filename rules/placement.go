package rules

import (
	"github.com/gkeplan/gkeplan/internal/gke"
	"github.com/gkeplan/gkeplan/internal/gke/prices"
	"github.com/gkeplan/gkeplan/internal/judge/rulekit"
	"github.com/gkeplan/gkeplan/internal/plan"
)

const poolLocatedIn = `resource "google_container_cluster" "main" {
  project            = "acme"
  location           = "europe-west1"
  name               = "main"
  initial_node_count = 1
}

resource "google_container_node_pool" "apps" {
  project    = "acme"
  cluster    = google_container_cluster.main.name
  name       = "apps"
  node_count = 1
  location   = `

// zoneSuffixes end the names of the ordinary zones.
var zoneSuffixes = []string{"-a", "-b", "-c", "-d", "-f"}

func checkPoolLocation(p *rulekit.Pass) {
	declares, own := p.Group.Declares, p.Address.OfCluster()
	// A pool that is blocked has been reported, and live state knows which clusters exist.
	isUnsettled := p.IsNew() && p.Outcome == plan.OK && p.Resource.Prior != plan.PriorLive
	isNamed := gke.Known(own.Location) && gke.Known(own.Cluster)
	if declares == nil || !isUnsettled || !isNamed || declares(own) {
		return
	}
	for _, suffix := range append([]string{""}, zoneSuffixes...) {
		nearby := own
		nearby.Location = gke.Region(own.Location) + suffix
		if declares(nearby) {
			p.ReportField("location", "the pool's location is %s, and the cluster %s is declared in %s", own.Location, own.Cluster, nearby.Location)
			return
		}
	}
}

func checkMachineRegion(p *rulekit.Pass, nodes block) {
	name, path := nodes.text("machineType"), nodes.at("machineType")
	// Only then is the table read anyway, for the cost.
	isChosen := p.Group.Compared && (p.IsNew() || isEdited(p, path))
	region := gke.Region(p.Address.Location)
	if isChosen && name != "" && prices.BuiltIn().SoldOnlyElsewhere(name, region) {
		p.Report(path, "the machine type %s has no list price in %s, so it is probably not offered there", name, region)
	}
}
