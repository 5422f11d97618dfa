package kcc

import (
	"cmp"
	"strings"

	"github.com/gkeplan/gkeplan/internal/gke"
	"github.com/gkeplan/gkeplan/internal/krm"
	"github.com/gkeplan/gkeplan/internal/plan"
	"github.com/gkeplan/gkeplan/internal/unit"
)

// Which release of Config Connector a unit is applied to.

const (
	versionAnnotation         = "cnrm.cloud.google.com/version"
	operatorVersionAnnotation = "cnrm.cloud.google.com/operator-version"

	crdKind = "CustomResourceDefinition"
)

// carriers are the objects of Config Connector's own bundles that state its release. The operator comes
// first, since it installs the rest over whatever is there.
var carriers = []identity{
	{"StatefulSet", "configconnector-operator-system", "configconnector-operator"},
	{crdKind, "", "configconnectors.core.cnrm.cloud.google.com"},
	namespaceID("configconnector-operator-system"),
	{crdKind, "", "containerclusters." + apiGroup},
	{crdKind, "", "containernodepools." + apiGroup},
	{"StatefulSet", "cnrm-system", "cnrm-controller-manager"},
	namespaceID("cnrm-system"),
}

func carrierNames(kind string) (names []string) {
	for _, carrier := range carriers {
		if carrier.kind == kind {
			names = append(names, carrier.name)
		}
	}
	return names
}

// statedVersion returns the version that the first carrier among some objects states, or "".
func statedVersion(objects []*krm.Object) string {
	stated := map[identity]string{}
	for _, o := range objects {
		if o.IsGKE() {
			continue
		}
		text := strings.TrimPrefix(cmp.Or(o.Annotation(operatorVersionAnnotation), o.Annotation(versionAnnotation)), "v")
		// A build from source calls itself 0.0.0-dev.
		if version, isVersion := gke.ParseVersion(text); isVersion && version.Major > 0 {
			stated[identify(o)] = text
		}
	}
	for _, carrier := range carriers {
		if stated[carrier] != "" {
			return stated[carrier]
		}
	}
	return ""
}

// installation is Config Connector's version around a change. Both are "" where nothing states it.
type installation struct {
	old, now string
	from     plan.ReleaseSource
}

// findInstallation lets the config and the flag overrule the manifests. A version that only one
// revision states is no change.
func findInstallation(pair *unit.Pair) installation {
	if configured := pair.Settings.KCCVersion; configured != "" {
		return installation{configured, configured, plan.FromSettings}
	}
	old, now := statedVersion(pair.Base), statedVersion(pair.Head)
	return installation{cmp.Or(old, now), cmp.Or(now, old), plan.FromManifests}
}

func (i installation) isNewMajor() bool {
	version, _ := gke.ParseVersion(i.now)
	return version.Major > 1
}

// described is what the plan's footer says of it.
func (i installation) described() []plan.Release {
	if i.now == "" {
		return nil
	}
	described := plan.Release{Name: "Config Connector", Version: i.now, From: i.from}
	if i.old != i.now {
		described.Previous = i.old
	}
	version, _ := gke.ParseVersion(i.now)
	if planned := parseRelease(i.now); i.isNewMajor() || int(planned) != version.Minor {
		described.PlannedAs = planned.String()
	}
	return []plan.Release{described}
}

func (d *deployment) newMajorGap() plan.Gap {
	return plan.Gap{Unit: d.Name, Remedy: "Upgrade gkeplan, or review the change by hand.",
		Reason: "Config Connector " + d.installation.now + " is a major release that gkeplan does not know, so it is planned as " + newest.String()}
}
