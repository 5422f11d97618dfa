package unit

import (
	"github.com/gkeplan/gkeplan/internal/config"
	"github.com/gkeplan/gkeplan/internal/krm"
	"github.com/gkeplan/gkeplan/internal/plan"
)

// Applier is the tool that takes a unit's objects to Kubernetes. It says what the tool does, so that no
// controller needs to know which tool it is.
type Applier interface {
	// Applies is asked of an object that the unit holds.
	Applies(*krm.Object) Application
	// Removes is asked of an object that the unit held at the base and no longer does.
	Removes(*krm.Object) Removal
}

// Application is how an object is applied. Its zero value is an ordinary apply.
type Application struct {
	// Mode is empty where the tool does not decide it. A stated applyMode goes over it.
	Mode config.ApplyMode
	// Unmanaged means that the object is not even created.
	Unmanaged *Cause
	// Skipped means that an edit never reaches the object.
	Skipped *Cause
	// Forced means that an edit which admission denies deletes the object and creates it again.
	Forced *Cause
	// Replaced means that any edit does so.
	Replaced *Cause
	// Delayed means that nothing is applied until someone acts. It is the condition of every call.
	Delayed *Cause
}

// Removal is what becomes of an object that leaves its unit. Its zero value is a deletion.
type Removal struct {
	// Kept means that the object stays in Kubernetes, unless its Namespace is deleted.
	Kept *Cause
	// Delayed means that it is deleted only once someone acts. It is the condition of the call.
	Delayed *Cause
	// Remark is something more to warn of, about a deletion that is planned as any other.
	Remark *Cause
}

// Cause is the setting by which a tool departs from an ordinary apply.
type Cause struct {
	// Field is the object's own field that holds the setting. Position is set in its place where the
	// setting stands elsewhere, as in a sync object.
	Field    string
	Position plan.Position
	// Says is a whole clause, such as "prune: false keeps Flux from deleting the object".
	Says   string
	Remedy string
	// IsRoutine means that a delay is how the team works. It is a condition of the calls, and draws no warning.
	IsRoutine bool
}

// RemovalFunc is the applier of a unit that has left the repository, and so applies nothing.
type RemovalFunc func(*krm.Object) Removal

// Applies implements Applier.
func (RemovalFunc) Applies(*krm.Object) Application { return Application{} }

// Removes implements Applier.
func (f RemovalFunc) Removes(o *krm.Object) Removal { return f(o) }

// KeepsAll returns the applier that deletes nothing.
func KeepsAll(why Cause) Applier {
	return RemovalFunc(func(*krm.Object) Removal { return Removal{Kept: &why} })
}
