package gitops

import (
	"encoding/json"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/gkeplan/gkeplan/internal/support/jsontree"
)

// StringMap returns the texts in a mapping of a sync object.
func StringMap(value any, field string) map[string]string {
	texts := map[string]string{}
	for key, item := range jsontree.Child(value, field) {
		texts[key] = Text(item)
	}
	return texts
}

// Text returns a scalar as it would be typed.
func Text(value any) string {
	if text, isText := value.(string); isText || value == nil {
		return text
	}
	return jsontree.Format(value)
}

// Selector reads a label selector.
func Selector(value any) (labels.Selector, error) {
	var selector metav1.LabelSelector
	if err := json.Unmarshal([]byte(jsontree.Format(value)), &selector); err != nil {
		return nil, err
	}
	return metav1.LabelSelectorAsSelector(&selector)
}
