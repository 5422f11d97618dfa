// Package live supplies prior state from GKE itself or from a file.
package live

import (
	"errors"
	"fmt"
	"maps"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/gkeplan/gkeplan/internal/gke"
	"github.com/gkeplan/gkeplan/internal/tree"
	"github.com/gkeplan/gkeplan/internal/yamldoc"
)

// Parse reads a live file: the complete form, or what gcloud container clusters describe or list prints.
func Parse(name string, data []byte) (*gke.Live, error) {
	state := &gke.Live{Clusters: map[gke.Address]*gke.Cluster{}}
	text, documents := yamldoc.Text(data), 0
	converter := yamldoc.NewConverter(len(text))
	err := yamldoc.Each(text, func(root *yaml.Node) error {
		documents++
		value, _, err := converter.Convert(root)
		if err != nil {
			return err
		}
		clusters, sizes := []any{value}, map[string]float64{}
		if list, isList := value.([]any); isList {
			clusters = list
		} else if _, complete := tree.Child(value, "")["clusters"]; complete {
			state.Complete, clusters = true, tree.List(value, "clusters")
			for _, group := range tree.List(value, "instanceGroupManagers") {
				sizes[gke.RelativeLink(tree.String(group, "selfLink"))] = float64(tree.Int(group, "targetSize"))
			}
		}
		for _, object := range clusters {
			cluster, err := newCluster(tree.Child(object, ""), sizes)
			if err != nil {
				return yamldoc.Errorf(root, "%v", err)
			}
			state.Clusters[cluster.Address] = cluster
		}
		return nil
	})
	if fault := (*yamldoc.Error)(nil); errors.As(err, &fault) && fault.Line > 0 {
		return nil, fmt.Errorf("%s:%d: %s", name, fault.Line, fault.Message)
	}
	if err == nil && documents == 0 {
		err = errors.New("the file is empty")
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	return state, nil
}

func newCluster(returned tree.Object, sizes map[string]float64) (*gke.Cluster, error) {
	address, linked := gke.ParseAddress(tree.String(returned, "selfLink"))
	if !linked {
		address = gke.Address{Project: "{project}", Location: tree.String(returned, "location"), Cluster: tree.String(returned, "name")}
	}
	if address.Cluster == "" || address.Location == "" {
		return nil, errors.New("this is not a GKE cluster: it has no selfLink, and no name with a location")
	}
	return gke.Returned(address, maps.Clone(returned), sizes), nil
}
