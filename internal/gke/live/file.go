// Package live supplies prior state from GKE itself or from a file.
package live

import (
	"errors"
	"fmt"
	"maps"

	"go.yaml.in/yaml/v3"

	"github.com/gkeplan/gkeplan/internal/gke"
	"github.com/gkeplan/gkeplan/internal/krm/yamldoc"
	"github.com/gkeplan/gkeplan/internal/support/jsontree"
)

// Parse reads a live file: a snapshot, the complete form, or what gcloud container clusters describe or list prints.
func Parse(name string, data []byte) (*gke.Live, error) {
	state := &gke.Live{Clusters: map[gke.Address]*gke.Cluster{}, Partial: true}
	text, documents := yamldoc.Text(data), 0
	converter := yamldoc.NewConverter(len(text))
	err := yamldoc.Each(text, func(root *yaml.Node) error {
		documents++
		value, _, err := converter.Convert(root)
		if err != nil {
			return err
		}
		isSnapshot := jsontree.Get(value, "kind") == SnapshotKind
		switch {
		case documents > 1 && (isSnapshot || !state.TakenAt.IsZero()):
			err = errors.New("a snapshot must be the file's only document")
		case isSnapshot:
			state, err = FromSnapshot(jsontree.Child(value, ""))
		default:
			err = addDocument(state, value)
		}
		if err != nil {
			return yamldoc.Errorf(root, "%v", err)
		}
		return nil
	})
	fault, ok := errors.AsType[*yamldoc.Error](err)
	if ok && fault.Line > 0 {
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

// addDocument adds one cluster, a list of them, or the API's reply to a request for the list.
func addDocument(state *gke.Live, document any) error {
	list, isList := document.([]any)
	if isList {
		return addClusters(state, list, nil)
	}
	reply := jsontree.Child(document, "")
	_, listsClusters := reply["clusters"]
	_, listsZones := reply["missingZones"]
	if listsClusters || listsZones {
		return addReply(state, reply)
	}
	return addClusters(state, []any{document}, nil)
}

func addReply(state *gke.Live, reply jsontree.Object) error {
	for _, key := range []string{"clusters", "missingZones"} {
		_, isList := reply[key].([]any)
		if !isList && reply[key] != nil {
			return errors.New(key + " must be a list")
		}
	}
	state.Complete, state.Partial = true, false
	for _, zone := range jsontree.List(reply, "missingZones") {
		name, _ := zone.(string)
		state.MissingZones = append(state.MissingZones, name)
	}
	sizes := map[string]float64{}
	for _, group := range jsontree.List(reply, "instanceGroupManagers") {
		sizes[gke.RelativeLink(jsontree.String(group, "selfLink"))] = float64(jsontree.Int(group, "targetSize"))
	}
	return addClusters(state, jsontree.List(reply, "clusters"), sizes)
}

func addClusters(state *gke.Live, clusters []any, sizes map[string]float64) error {
	for _, object := range clusters {
		address, linked := gke.ParseAddress(jsontree.String(object, "selfLink"))
		if !linked {
			address = gke.Address{Project: "{project}", Location: jsontree.String(object, "location"), Cluster: jsontree.String(object, "name")}
		}
		mistyped := gke.Mistyped(jsontree.Child(object, ""))
		switch {
		case address.Pool != "":
			return errors.New("this is a node pool: give the output of gcloud container clusters describe, which holds its pools")
		case address.Cluster == "" || address.Location == "":
			return errors.New("this is not a GKE cluster: it has no selfLink, and no name with a location")
		case mistyped != "":
			return fmt.Errorf("%s of %s is not of the type that GKE returns", mistyped, address)
		case state.Clusters[address] != nil:
			return fmt.Errorf("%s is given twice", address)
		}
		state.Clusters[address] = gke.Returned(address, maps.Clone(jsontree.Child(object, "")), sizes)
	}
	return nil
}
