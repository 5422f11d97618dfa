package flux

import (
	"fmt"
	"regexp"
	"strings"

	"k8s.io/apimachinery/pkg/labels"

	"github.com/gkeplan/gkeplan/internal/gitops"
	"github.com/gkeplan/gkeplan/internal/krm"
	"github.com/gkeplan/gkeplan/internal/support/jsontree"
	"github.com/gkeplan/gkeplan/internal/unit"
)

// ignoreFields follows a Kustomization's spec.ignore.
func ignoreFields(u *unit.Unit, sync *krm.Object) {
	var rules []gitops.Ignored
	for i, rule := range jsontree.List(sync.Value, "spec.ignore") {
		rules = append(rules, gitops.Ignored{
			Selects:  func(o *krm.Object) bool { return isTarget(jsontree.Get(rule, "target"), o) },
			Pointers: jsontree.Strings(rule, "paths"),
			Setting:  "spec.ignore in the Kustomization " + sync.Name, Position: sync.Locate(fmt.Sprintf("spec.ignore[%d]", i)),
		})
	}
	if len(rules) > 0 {
		u.ThenSince(func(result, before *unit.Rendered) { gitops.KeepIgnored(result, before, rules) })
	}
}

// isTarget reports whether a selector, whose names are regular expressions, takes an object. A faulty one takes none.
func isTarget(selector any, o *krm.Object) bool {
	group, version, hasGroup := strings.Cut(o.APIVersion, "/")
	if !hasGroup {
		group, version = "", group
	}
	for key, text := range map[string]string{"group": group, "version": version, "kind": o.Kind, "name": o.Name, "namespace": o.Namespace} {
		pattern := jsontree.String(selector, key)
		if matches, _ := regexp.MatchString("^(?:"+pattern+")$", text); pattern != "" && !matches {
			return false
		}
	}
	for key, field := range map[string]string{"labelSelector": "metadata.labels", "annotationSelector": "metadata.annotations"} {
		parsed, err := labels.Parse(jsontree.String(selector, key))
		if err != nil || !parsed.Matches(labels.Set(gitops.StringMap(o.Value, field))) {
			return false
		}
	}
	return true
}
