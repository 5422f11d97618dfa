package input

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/gkeplan/gkeplan/internal/krm"

	"github.com/gkeplan/gkeplan/internal/tree/source"
)

func TestWhatIsKept(t *testing.T) {
	const subnet = "apiVersion: compute.cnrm.cloud.google.com/v1beta1\nkind: ComputeSubnetwork\nmetadata: {name: nodes}\n"
	local := func(name, value string) string {
		return strings.Replace(pool, "name: apps", "name: "+name+"\n  annotations: {"+krm.LocalConfig+": '"+value+"'}", 1)
	}
	documents := []string{cluster, subnet, namespace, local("template", "true"), local("applied", "false"), "kind: Deployment\n", "on: push\n"}
	var got []string
	for _, o := range read(t, nil, texts{"all.yaml": strings.Join(documents, "---\n"), "notes.txt": pool}).Units[0].Head {
		got = append(got, fmt.Sprintf("%s %d:%d", o.Name, o.Locate("metadata.name").Line, o.Locate("metadata.name").Column))
	}
	if want := "main 4:3, nodes 10:12, team 15:3, applied 29:3"; strings.Join(got, ", ") != want {
		t.Errorf("got %v, want %s", got, want)
	}
}

func TestIgnoreCommentsFindTheirSubject(t *testing.T) {
	const ignore = "# gkeplan:ignore "
	text := ignore + "top\n---\n" + strings.Replace(pool, "  location", "  "+ignore+"above\n\n  location", 1) +
		"  version: a " + ignore + "beside\n" + ignore + "last\n---\n" + cluster
	var got []string
	for _, comment := range headPool(t, read(t, nil, texts{"p.yaml": text})).Comments {
		got = append(got, comment.Text+"="+comment.Field)
	}
	if want := "top= above=spec.location beside=spec.version last="; strings.Join(got, " ") != want {
		t.Errorf("got %v, want %s", got, want)
	}
}

func TestManyBrokenFilesAndTemplates(t *testing.T) {
	template := func(text string) string { return text + "  description: {{ .Values.text }}\n" }
	runScenarios(t, []scenario{
		{"each fault is named and the rest checked", nil, texts{"a.yaml": pool + " x: 1\n", "b.yaml": "a: [\n" + pool, "c.yaml": cluster},
			". +main; error unreadable-file a.yaml:8; error unreadable-file b.yaml:2; incomplete; failed"},
		{"one notice for all templates", nil, texts{"a/p.yaml": template(pool), "b/c.yaml": template(cluster)}, "info helm-template a/p.yaml:0; incomplete"},
	})
}

func TestAnInterruptStopsLoading(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	pair, err := source.Open(ctx, source.Options{Dir: t.TempDir()})
	if err != nil {
		t.Fatal(err)
	}
	defer pair.Close()
	cancel()
	if _, err := Read(pair, Options{}); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}
