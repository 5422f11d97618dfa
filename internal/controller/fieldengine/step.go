package fieldengine

import (
	"maps"
	"slices"

	"github.com/gkeplan/gkeplan/internal/gke"
	"github.com/gkeplan/gkeplan/internal/support/jsontree"
)

// Step is one update that a controller sends when certain fields differ.
type Step struct {
	// On holds the paths of names whose change sets the step off.
	On []string
	// Paths are the API paths that the step's one request sets. Their values are as a create
	// request would carry them; Empty stands in for one that it would leave out.
	Paths []string
	Empty any
	// Echo is the request's field, if any, that repeats the pool's name.
	Echo string
	// Build replaces all that for a step with a quirk. It may send several requests or none.
	Build func(*Job, Step) ([]Write, *Failure)
}

func (s Step) carries(f *Field) bool {
	return slices.ContainsFunc(s.On, func(path string) bool { return jsontree.Within(f.Path, path) })
}

// Job is the work on one resource in one reconcile or apply.
type Job struct {
	*Diff
	Address gke.Address
	// Cluster is GKE's state before the first request, or nil.
	Cluster *gke.Cluster
	// Sent is Diff.After in the API's shape. Steps must not change it.
	Sent jsontree.Object
}

// Write is a request and the reasons for it.
type Write struct {
	gke.Request
	// Changes are the differences that the request carries; a create request lists none.
	Changes []Change
	// Path is the API path that an update sets.
	Path string
	// Wire is the body as it is sent, where that is an older spelling of the request's. It is nil otherwise.
	Wire jsontree.Object
	// Condition says on what unseen state the request depends.
	Condition string
}

// Failure is an error that the controller itself raises, which ends its work on the resource.
type Failure struct {
	// Field is a path of names.
	Field           string
	Message, Remedy string
}

// Writes returns the requests that create or update a resource, up to the failure if there is one.
func (p *Profile) Writes(diff *Diff, address gke.Address, cluster *gke.Cluster) ([]Write, *Failure) {
	if diff.Before != nil && len(diff.Changes) == 0 {
		return nil, nil
	}
	job := &Job{Diff: diff, Address: address, Cluster: cluster, Sent: p.Encode(diff.After, address)}
	if p.Validate != nil {
		if failure := p.Validate(job); failure != nil {
			return nil, failure
		}
	}
	if diff.Before == nil {
		object := job.Sent
		if p.AmendCreate != nil {
			object = jsontree.Clone(object)
			p.AmendCreate(object)
		}
		create := Write{Request: gke.Create(address, object)}
		if p.CreateWire != nil {
			create.Wire = p.CreateWire(jsontree.Clone(create.Body), diff.After)
		}
		return job.take(p.AfterCreate, []Write{create})
	}
	return job.take(p.Steps, nil)
}

func (j *Job) take(steps []Step, writes []Write) ([]Write, *Failure) {
	for _, step := range steps {
		if !j.Changed(step.On...) {
			continue
		}
		build := step.Build
		if build == nil {
			build = Plain
		}
		built, failure := build(j, step)
		for _, write := range built {
			if write.Changes == nil {
				write.Changes = slices.DeleteFunc(slices.Clone(j.Changes), func(c Change) bool { return !step.carries(c.Field) })
			}
			writes = append(writes, write)
		}
		if failure != nil {
			return writes, failure
		}
	}
	return writes, nil
}

// Plain builds a step that has no quirk.
func Plain(job *Job, step Step) ([]Write, *Failure) {
	write := job.Set(step, step.Paths[0], job.Value(step))
	for _, path := range step.Paths[1:] {
		maps.Copy(write.Fields(), gke.Update(job.Address, path, jsontree.Get(job.Sent, path)).Fields())
	}
	return []Write{write}, nil
}

// Value returns a copy of what a step sends for its first path.
func (j *Job) Value(step Step) any {
	if value := jsontree.Get(j.Sent, step.Paths[0]); value != nil {
		return jsontree.Clone(value)
	}
	return jsontree.Clone(step.Empty)
}

// Set makes the write by which a step sets one API path.
func (j *Job) Set(step Step, path string, value any) Write {
	request := gke.Update(j.Address, path, value)
	if step.Echo != "" {
		request.Fields()[step.Echo] = j.Address.Pool
	}
	return Write{Request: request, Path: path}
}
