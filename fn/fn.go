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

	"go.yaml.in/yaml/v3"

	"github.com/gkeplan/gkeplan/internal/krm/yamldoc"
	"github.com/gkeplan/gkeplan/internal/report/output"
	"github.com/gkeplan/gkeplan/internal/tree/source"
)

// Run reads a ResourceList from in and writes it to out with its results, even if it returns an error.
// kustomize shows no results, so when it is the caller the plan is also written to log.
//
// Passed is false if a new finding reaches the config's failOn. An error means that the job could not be done.
func Run(ctx context.Context, in io.Reader, out, log io.Writer) (passed bool, err error) {
	list, err := readList(ctx, in)
	if err != nil {
		return false, err
	}
	items := yamldoc.Get(list, "items")
	call := evaluate(ctx, yamldoc.Items(items), yamldoc.Get(list, "functionConfig"))
	if call.planObject != nil && call.replaces >= 0 {
		items.Content[call.replaces] = call.planObject
	} else if call.planObject != nil {
		yamldoc.Set(list, "items", &yaml.Node{Kind: yaml.SequenceNode, Content: append(yamldoc.Items(items), call.planObject)})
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
		err = output.Text(log, call.plan, false)
	}
	return call.passed, errors.Join(call.err, err)
}

// readList parses the input itself, because the SDK's reader sorts or rewrites items and fails on aliases.
func readList(ctx context.Context, in io.Reader) (*yaml.Node, error) {
	data, err := source.ReadStream(ctx, in)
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
