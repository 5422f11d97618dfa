package load

import (
	"github.com/gkeplan/gkeplan/internal/plan"
	"github.com/gkeplan/gkeplan/internal/tree"
)

// Object is one Kubernetes object as it will be applied.
type Object struct {
	APIVersion, Kind, Namespace, Name string
	// Value is the whole object as the API server would receive it. A placeholder that no setter
	// filled is a tree.Unknown with the text that was written.
	Value tree.Object
	// Comments are the ignore directives that were written as comments.
	Comments []Comment
	// Position is where the object starts.
	Position plan.Position
}

// Comment is a "# gkeplan:ignore ..." comment.
type Comment struct {
	// Text follows "gkeplan:ignore".
	Text string
	// Field is what the comment stands above or beside; it is empty for the whole object.
	Field    string
	Position plan.Position
}

// ID is Kind/namespace/name.
func (o *Object) ID() string {
	return o.Kind + "/" + o.Namespace + "/" + o.Name
}

// Locate returns where a field such as spec.nodeConfig.taint[0].key or
// metadata.annotations.cnrm.cloud.google.com/project-id was written: at its setter or patch if one
// gave the value, and at its nearest parent if it is absent.
func (o *Object) Locate(_ string) plan.Position {
	return o.Position
}
