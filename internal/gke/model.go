package gke

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"

	"github.com/gkeplan/gkeplan/internal/support/jsontree"
)

// Apply returns the cluster after a request, as GKE would read it back. The receiver and the
// result are nil where the cluster does not exist. The model refuses only what cannot be found or
// already exists; whether GKE accepts the values is for the rules to say.
func (c *Cluster) Apply(request Request) (*Cluster, error) {
	switch {
	case request.RPC == CreateCluster && c == nil:
		return newCluster(request.Target, jsontree.Child(request.Body, "cluster")), nil
	case request.RPC == CreateCluster && c.Object == nil:
		// Its pools were declared before it was.
		created := newCluster(request.Target, jsontree.Child(request.Body, "cluster"))
		created.Pools = append(created.Pools, c.Pools...)
		return created, nil
	case request.RPC == CreateCluster, request.RPC == CreateNodePool && c.Pool(request.Target.Pool) != nil:
		return c, fmt.Errorf("GKE answers 409: %s already exists", request.Target)
	case c == nil:
		return c, notFound(request.Target.OfCluster())
	case request.RPC == DeleteCluster:
		return nil, nil
	}
	next := *c
	next.ownPools(request.RPC == CreateNodePool)
	if err := next.change(request); err != nil {
		return c, err
	}
	if request.RPC != DeleteNodePool {
		next.index()
	}
	if len(c.Pools) == 0 || len(next.Pools) == 0 || c.Pools[0] != next.Pools[0] {
		next.mirrorFirstPool()
	}
	return &next, nil
}

// ownPools makes the list of a cluster's copy one that may be changed. The first copy that only appends takes the
// room behind the list instead, so that creating pools one by one does not copy them all each time.
func (c *Cluster) ownPools(onlyAppends bool) {
	length := int64(len(c.Pools))
	if onlyAppends && len(c.Pools) < cap(c.Pools) && c.filled != nil && c.filled.CompareAndSwap(length, length+1) {
		return
	}
	if !onlyAppends {
		c.Pools, c.filled = slices.Clone(c.Pools), nil
		return
	}
	c.Pools, c.filled = append(make([]*Pool, 0, 2*length+1), c.Pools...), &atomic.Int64{}
	c.filled.Store(length + 1)
}

func (c *Cluster) change(request Request) error {
	if request.RPC == CreateNodePool {
		c.addPool(request.Target.Pool, jsontree.Child(request.Body, "nodePool"))
		return nil
	}
	if written := request.written(ClusterKind); len(written) > 0 {
		c.updateCluster(request, written)
		return nil
	}
	return c.changePool(request)
}

func notFound(address Address) error {
	return fmt.Errorf("GKE answers 404: %s does not exist", address)
}

func newCluster(address Address, sent jsontree.Object) *Cluster {
	c := &Cluster{Address: address, Object: jsontree.Clone(sent)}
	delete(c.Object, "nodePools")
	placeCluster(c.Object, address)
	derive(c.Object, ClusterKind, address, "")
	settle(c.Object, ClusterKind, "")
	pools := jsontree.List(sent, "nodePools")
	if len(pools) == 0 {
		pools = []any{jsontree.Object{"name": DefaultPool, "config": sent["nodeConfig"], "initialNodeCount": sent["initialNodeCount"]}}
	}
	for _, pool := range pools {
		c.addPool(jsontree.String(pool, "name"), jsontree.Child(pool, ""))
	}
	c.mirrorFirstPool()
	return c
}

func (c *Cluster) addPool(name string, sent jsontree.Object) {
	pool := &Pool{Name: name, Object: jsontree.Object{}, PerZone: 0.0}
	if sent != nil {
		pool.Object = jsontree.Clone(sent)
	}
	if count := sent["initialNodeCount"]; count != nil {
		pool.PerZone = count
	}
	config := jsontree.Child(pool.Object, "config")
	for _, spellings := range diskSpellings {
		fill(config, spellings[0], asInt32(jsontree.Get(config, spellings[1])))
	}
	c.inherit(pool.Object)
	derive(pool.Object, PoolKind, c.Address, "")
	settle(pool.Object, PoolKind, "")
	c.Pools = append(c.Pools, pool)
}

// mirrorFirstPool sets the cluster's fields that describe whichever pool comes first.
func (c *Cluster) mirrorFirstPool() {
	if c.Object == nil {
		return
	}
	c.Object = maps.Clone(c.Object)
	delete(c.Object, "nodeConfig")
	if len(c.Pools) > 0 {
		c.Object["nodeConfig"] = c.Pools[0].Object["config"]
		c.Object["currentNodeVersion"] = c.Pools[0].Object["version"]
	}
}

func (c *Cluster) updateCluster(request Request, written []fact) {
	if c.Object == nil {
		return
	}
	c.Object = jsontree.Clone(c.Object)
	for _, fact := range written {
		write(c.Object, fact, jsontree.Get(request.Fields(), fact.key))
		derive(c.Object, ClusterKind, c.Address, fact.path)
		settle(c.Object, ClusterKind, fact.path)
	}
}

// poolOf returns the pool that a request changes. An UpdateCluster that names none means the first.
func (c *Cluster) poolOf(request Request) *Pool {
	if request.Target.Pool == "" && c != nil && len(c.Pools) > 0 {
		return c.Pools[0]
	}
	return c.Pool(request.Target.Pool)
}

func (c *Cluster) changePool(request Request) error {
	written := request.written(PoolKind)
	if request.Target.Pool == "" && len(written) == 0 {
		return nil
	}
	index := slices.Index(c.Pools, c.poolOf(request))
	if index < 0 {
		return notFound(request.Target)
	}
	if request.RPC == DeleteNodePool {
		c.Pools, c.places = slices.Delete(c.Pools, index, index+1), nil
		return nil
	}
	pool := *c.Pools[index]
	pool.Object = jsontree.Clone(pool.Object)
	for _, fact := range written {
		value := jsontree.Get(request.Fields(), fact.key)
		if fact.path == SizePath {
			pool.PerZone = firstNonEmpty(value, 0.0)
			continue
		}
		write(pool.Object, fact, value)
		derive(pool.Object, PoolKind, c.Address, fact.path)
		settle(pool.Object, PoolKind, fact.path)
	}
	if !c.Live && c.Pools[index].hasGrownUnseen() && !jsontree.Bool(pool.Object, "autoscaling.enabled") {
		pool.PerZone = jsontree.Unknown("as the autoscaler left it")
	}
	updateDisk(jsontree.Child(pool.Object, "config"), request.Fields())
	c.Pools[index] = &pool
	return nil
}

// hasGrownUnseen reports whether an autoscaler sizes a pool that the model has never given any nodes.
func (p *Pool) hasGrownUnseen() bool {
	return p.PerZone == 0.0 && jsontree.Bool(p.Object, "autoscaling.enabled")
}

// updateDisk follows an update of a pool's machine and disk, which states all of its storage pools,
// and whose disk type and size each have two spellings.
func updateDisk(config, sent jsontree.Object) {
	if config == nil {
		return
	}
	if sent["machineType"] != nil && sent["storagePools"] == nil {
		delete(config, "storagePools")
	}
	for _, spellings := range diskSpellings {
		flat, nested := spellings[0], spellings[1]
		if value := jsontree.Get(sent, nested); value != nil {
			config[flat] = asInt32(value)
		} else if sent[flat] != nil && jsontree.Get(config, nested) != nil {
			jsontree.Set(config, nested, sent[flat])
		}
	}
}

var diskSpellings = [][2]string{{"diskType", "bootDisk.diskType"}, {"diskSizeGb", "bootDisk.sizeGb"}}

// asInt32 turns a 64-bit integer, which travels as a string, into a number. It leaves all else alone.
func asInt32(value any) any {
	if number, err := strconv.ParseFloat(jsontree.String(value, ""), 64); err == nil {
		return number
	}
	return value
}

// write stores one updated value.
func write(object jsontree.Object, fact fact, sent any) {
	value := jsontree.Clone(sent)
	switch fact.path {
	case podRangesPath:
		value = editList(object, fact.path, "podRangeNames", sent, fact.key != removedPodRangesKey)
	case "enableK8sBetaApis":
		value = editList(object, fact.path, "enabledApis", sent, true)
	case "config.diskSizeGb":
		value = asInt32(sent)
	case "config.resourceLabels":
		value = keepOwnLabels(jsontree.Child(object, fact.path), value)
	case "resourceUsageExportConfig":
		if jsontree.IsZero(sent) {
			delete(object, fact.path)
			return
		}
	case "resourceLabels":
		object["labelFingerprint"] = chosen
	case "maintenancePolicy":
		jsontree.Delete(jsontree.Child(value, ""), "resourceVersion")
	}
	if patch, isObject := value.(jsontree.Object); isObject && fact.merges {
		maps.Copy(jsontree.Ensure(object, fact.path), patch)
	} else {
		jsontree.Set(object, fact.path, value)
	}
}

// editList serves the updates that send additions or removals instead of the whole list.
func editList(object jsontree.Object, path, key string, sent any, add bool) jsontree.Object {
	edits := jsontree.List(sent, key)
	list := slices.DeleteFunc(slices.Clone(jsontree.List(object, path+"."+key)), func(item any) bool {
		return slices.Contains(edits, item)
	})
	if add {
		list = append(list, edits...)
	}
	return jsontree.Object{key: list}
}

// keepOwnLabels restores the labels that GKE applies to a pool.
func keepOwnLabels(held jsontree.Object, sent any) any {
	if jsontree.IsUnknown(sent) {
		return sent
	}
	labels := jsontree.Object{}
	maps.Copy(labels, jsontree.Child(sent, ""))
	for key, value := range held {
		if strings.HasPrefix(key, "goog-gke-") {
			labels[key] = value
		}
	}
	return labels
}

// firstNonEmpty returns the first value that is neither absent nor an empty string.
func firstNonEmpty(values ...any) any {
	for _, value := range values {
		if value != nil && value != "" {
			return value
		}
	}
	return nil
}
