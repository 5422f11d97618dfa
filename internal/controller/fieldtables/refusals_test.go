package fieldtables

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/gkeplan/gkeplan/internal/support/jsontree"
	"github.com/gkeplan/gkeplan/internal/tf/releases"
)

var newestBeta = Edition{releases.Beta, releases.Newest()}

func TestValidationNamesRealFields(t *testing.T) {
	cluster, pool := newestBeta.Profiles()
	paths := slices.Concat(slices.Collect(maps.Keys(growing)), slices.Collect(maps.Keys(forms())))
	for _, group := range groups {
		for _, member := range group.members {
			paths = append(paths, group.block+"."+member)
		}
	}
	for _, path := range paths {
		if cluster.Root.Find(path) == nil && pool.Root.Find(path) == nil {
			t.Errorf("%s is no field", path)
		}
	}
}

func TestRefusals(t *testing.T) {
	cluster, _ := newestBeta.Profiles()
	for _, test := range []struct {
		declared, says string
		doubtful       bool
	}{
		{`"releaseChannel": {"channel": "STABLE"}`, "", false},
		{`"releaseChannel": {"channel": "STABEL"}`, "Did you mean STABLE?", false},
		{`"releaseChannel": {}`, "release_channel.channel is required", false},
		{`"loggingConfig": {"enableComponents": ["SYSTEM_COMPONENTS", "SOMETHING_NEW"]}`, "enable_components[1]", true},
		{`"nodeConfig": {"windowsNodeConfig": {"osVersion": "OS_VERSION_LTSC2025"}}`, "osversion", true},
		{`"nodePool": [{}, {"nodeConfig": {"diskSizeGb": 5}}]`, "node_pool[1].node_config.disk_size_gb is 5", false},
		{`"nodeConfig": {"kubeletConfig": {"cpuManagerPolicy": ""}}`, "", false},
		{`"privateClusterConfig": {"masterIpv4CidrBlock": "10.0.0.8/28"}`, "no host bits", false},
		{`"nodePool": [{"upgradeSettings": {"strategy": "SHORT_LIVED"}}]`, "SHORT_LIVED", true},
		{`"maintenancePolicy": {}`, "needs one of daily_maintenance_window", false},
		{`"clusterTelemetry": {"type": "ENABLED"}, "loggingService": "none"`, "conflicts with cluster_telemetry", false},
	} {
		var declared jsontree.Object
		if err := json.Unmarshal([]byte(`{"name": "main", `+test.declared+`}`), &declared); err != nil {
			t.Fatal(err)
		}
		refusals := newestBeta.Refusals(cluster, declared)
		if test.says == "" {
			if len(refusals) > 0 {
				t.Errorf("%s: got %v", test.declared, refusals)
			}
			continue
		}
		if len(refusals) != 1 || !strings.Contains(refusals[0].Message+refusals[0].Remedy, test.says) || refusals[0].Doubtful != test.doubtful {
			t.Errorf("%s: got %v", test.declared, refusals)
		}
	}
}
