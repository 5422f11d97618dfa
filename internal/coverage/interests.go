package coverage

import (
	"github.com/gkeplan/gkeplan/internal/krm"
	"github.com/gkeplan/gkeplan/internal/tf/tfconfig"
)

// Interests marks the files in which other tools may declare clusters and pools.
var Interests = []*krm.Interest{
	{Role: krm.Foreign, Marker: krm.Words("container.gcp.", "GCPManaged", "gcp:container", "native:container", "container.v1.", "gcp_container_")},
}

var namesTerraformType = krm.Words(tfconfig.ClusterType, tfconfig.PoolType)
