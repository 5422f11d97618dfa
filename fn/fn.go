// Package fn is gkeplan as a KRM function, for kpt and kustomize.
//
// The function returns its items unchanged and in order, and adds a result for each finding and for each
// cluster or pool that changes. Its config is described in docs/kpt.md.
package fn

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"

	sdk "github.com/kptdev/krm-functions-sdk/go/fn"
	"go.yaml.in/yaml/v3"
	kyaml "sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/gkeplan/gkeplan/internal/render"
	"github.com/gkeplan/gkeplan/internal/source"
	"github.com/gkeplan/gkeplan/internal/yamldoc"
)

// Run reads a ResourceList from in and writes it to out with its results, even if it returns an error.
// kustomize shows no results, so when it is the caller the plan is also written to log.
//
// Passed is false if a new finding reaches the config's failOn. An error means that the job could not be done.
func Run(ctx context.Context, in io.Reader, out, log io.Writer) (passed bool, err error) {
	list, err := readList(in)
	if err != nil {
		return false, err
	}
	items := yamldoc.Get(list, "items")
	call := evaluate(ctx, yamldoc.Items(items), yamldoc.Get(list, "functionConfig"))
	if call.planObject != nil {
		yamldoc.Set(list, "items", &yaml.Node{Kind: yaml.SequenceNode, Content: upsert(yamldoc.Items(items), call.replaces, call.planObject)})
	}
	var results yaml.Node
	if err := results.Encode(call.results); err != nil {
		return false, err
	}
	results.Content = slices.Concat(results.Content, yamldoc.Items(yamldoc.Get(list, "results")))
	yamldoc.Set(list, "results", &results)
	list.Style = 0 // JSON is echoed as YAML
	text, err := yamldoc.Marshal(list)
	if err == nil {
		_, err = out.Write(text)
	}
	if err == nil && call.plan != nil && call.byKustomize {
		err = render.Text(log, call.plan, false)
	}
	return call.passed, errors.Join(call.err, err)
}

// Process is the function as an sdk.ResourceListProcessorFunc, for use in a chain of functions.
func Process(list *sdk.ResourceList) (passed bool, err error) {
	var items []*yaml.Node
	for _, item := range list.Items {
		items = append(items, item.CopyToResourceNode().YNode())
	}
	var config *yaml.Node
	if list.FunctionConfig != nil && !list.FunctionConfig.IsEmpty() {
		config = list.FunctionConfig.CopyToResourceNode().YNode()
	}
	call := evaluate(context.Background(), items, config)
	if call.planObject != nil {
		list.Items = upsert(list.Items, call.replaces, sdk.MoveToKubeObject(kyaml.NewRNode(call.planObject)))
	}
	list.Results = append(call.results, list.Results...)
	return call.passed, call.err
}

// readList parses the input itself, because the SDK's reader sorts or rewrites items and fails on aliases.
func readList(in io.Reader) (*yaml.Node, error) {
	data, err := source.ReadAll(in)
	var list *yaml.Node
	if err == nil {
		list, err = yamldoc.One(data)
	}
	const remedy = "to check manifests from standard input, run: gkeplan lint -"
	switch items := yamldoc.Get(list, "items"); {
	case list != nil && yamldoc.String(list, "kind") != "ResourceList", list == nil && err == nil:
		return nil, errors.New("the function's input is not a ResourceList; " + remedy)
	case err != nil:
		return nil, fmt.Errorf("cannot read the function's input: %w", err)
	case !yamldoc.IsNull(items) && items.Kind != yaml.SequenceNode:
		return nil, errors.New("the items of the function's input are not a list")
	}
	return list, nil
}

// upsert replaces the item at an index, or appends if that is negative.
func upsert[S ~[]T, T any](items S, index int, item T) S {
	if index < 0 {
		return append(items, item)
	}
	items[index] = item
	return items
}
