// Package funcs holds the functions of Terraform and OpenTofu, and says how each treats unknown arguments.
// Those that take expressions, such as try and templatefile, are package expr's.
package funcs

import (
	"maps"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/hashicorp/go-cty-funcs/cidr"
	"github.com/hashicorp/go-cty-funcs/crypto"
	"github.com/hashicorp/go-cty-funcs/encoding"
	"github.com/hashicorp/go-cty-funcs/uuid"
	ctyyaml "github.com/zclconf/go-cty-yaml"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function"
	"github.com/zclconf/go-cty/cty/function/stdlib"
)

// Func is a function. An unknown argument is no reason for it to fail.
type Func func(args []cty.Value) (cty.Value, error)

// Lookup returns a function, or nil. Those that read files read them from files.
func Lookup(name string, files *Files) Func {
	pure := table()[name]
	if pure != nil {
		return pure
	}
	return files.function(name)
}

// Names lists the functions that Lookup knows.
func Names() []string {
	return slices.Concat(slices.Collect(maps.Keys(table())), fileFunctionNames())
}

type library = map[string]function.Function

var table = sync.OnceValue(func() map[string]Func {
	all := map[string]Func{
		"coalesce": coalesce, "length": length, "lookup": lookup, "one": one, "contains": contains,
		"alltrue": truth("alltrue", false), "anytrue": truth("anytrue", true),
		"sensitive": sensitive, "nonsensitive": nonsensitive, "issensitive": isSensitive, "ephemeralasnull": identity,
		"tostring": toString, "tolist": toCollection("tolist", cty.List), "tomap": toCollection("tomap", cty.Map), "toset": toCollection("toset", cty.Set),

		"flatten":    passing("flatten", stdlib.FlattenFunc, hasKnownNesting),
		"compact":    passing("compact", stdlib.CompactFunc, hasKnownNesting),
		"zipmap":     passing("zipmap", stdlib.ZipmapFunc, hasKnownKeys),
		"join":       passing("join", stdlib.JoinFunc, hasKnownLists),
		"format":     passing("format", stdlib.FormatFunc, hasPlainVerbs),
		"formatlist": passing("formatlist", stdlib.FormatListFunc, formatsKnownLists),
		"split":      passing("split", stdlib.SplitFunc, splitsLink),
		"basename":   passing("basename", ofString(path.Base), isLink),
	}
	for name, f := range rearranging() {
		all[name] = passing(name, f, hasKnownShape)
	}
	for name, f := range coding() {
		all[name] = passing(name, f, hasKnownSyntax)
	}
	for name, f := range rewording() {
		all[name] = passing(name, f, nil)
	}
	for name, f := range computing() {
		all[name] = needingAll(name, f)
	}
	for _, name := range []string{"timestamp", "plantimestamp", "uuid", "bcrypt"} {
		all[name] = NeverKnown(name)
	}
	return all
})

// rearranging functions move elements about without reading them.
func rearranging() library {
	return library{
		"chunklist": stdlib.ChunklistFunc, "coalescelist": stdlib.CoalesceListFunc, "concat": stdlib.ConcatFunc,
		"element": stdlib.ElementFunc, "keys": stdlib.KeysFunc, "merge": stdlib.MergeFunc, "reverse": stdlib.ReverseListFunc,
		"setproduct": stdlib.SetProductFunc, "slice": stdlib.SliceFunc, "values": stdlib.ValuesFunc,
	}
}

// coding functions leave an unknown in the place of the text that it stands for.
func coding() library {
	return library{
		"csvdecode": stdlib.CSVDecodeFunc, "jsondecode": stdlib.JSONDecodeFunc, "jsonencode": stdlib.JSONEncodeFunc,
		"yamldecode": ctyyaml.YAMLDecodeFunc, "yamlencode": ctyyaml.YAMLEncodeFunc,
	}
}

// rewording functions make a new text of a new text.
func rewording() library {
	return library{
		"chomp": stdlib.ChompFunc, "indent": stdlib.IndentFunc, "lower": stdlib.LowerFunc, "replace": replaceFunc(),
		"strrev": stdlib.ReverseFunc, "substr": stdlib.SubstrFunc, "title": stdlib.TitleFunc, "trim": stdlib.TrimFunc,
		"trimprefix": stdlib.TrimPrefixFunc, "trimspace": stdlib.TrimSpaceFunc, "trimsuffix": stdlib.TrimSuffixFunc, "upper": stdlib.UpperFunc,
		"md5": crypto.Md5Func, "sha1": crypto.Sha1Func, "sha256": crypto.Sha256Func, "sha512": crypto.Sha512Func,
		"base64sha256": ofString(digests()["base64sha256"]), "base64sha512": ofString(digests()["base64sha512"]),
		"base64encode": encoding.Base64EncodeFunc, "urlencode": encoding.URLEncodeFunc, "uuidv5": uuid.V5Func,
	}
}

// computing functions need all of their arguments.
func computing() library {
	return library{
		"abs": stdlib.AbsoluteFunc, "ceil": stdlib.CeilFunc, "floor": stdlib.FloorFunc, "log": stdlib.LogFunc, "max": stdlib.MaxFunc,
		"min": stdlib.MinFunc, "parseint": stdlib.ParseIntFunc, "pow": stdlib.PowFunc, "signum": stdlib.SignumFunc, "sum": sumFunc(),
		"tobool": stdlib.MakeToFunc(cty.Bool), "tonumber": stdlib.MakeToFunc(cty.Number),

		"distinct": stdlib.DistinctFunc, "index": indexFunc(), "matchkeys": matchKeysFunc(), "range": stdlib.RangeFunc,
		"setintersection": stdlib.SetIntersectionFunc, "setsubtract": stdlib.SetSubtractFunc, "setunion": stdlib.SetUnionFunc,
		"sort": stdlib.SortFunc, "transpose": transposeFunc(),

		"regex": stdlib.RegexFunc, "regexall": stdlib.RegexAllFunc, "dirname": ofString(path.Dir), "pathexpand": pathExpandFunc(),
		"startswith": textTest(strings.HasPrefix), "endswith": textTest(strings.HasSuffix), "strcontains": textTest(strings.Contains),

		"base64decode": ofStrings(1, base64Decode), "base64gzip": ofString(base64Gzip), "base64gunzip": ofStrings(1, base64Gunzip),
		"textencodebase64": ofStrings(2, textEncodeBase64), "textdecodebase64": ofStrings(2, textDecodeBase64),
		"urldecode": ofStrings(1, urlDecode), "rsadecrypt": crypto.RsaDecryptFunc,

		"formatdate": stdlib.FormatDateFunc, "timeadd": stdlib.TimeAddFunc, "timecmp": ofStrings(2, timeCompare),

		"cidrhost": cidr.HostFunc, "cidrnetmask": cidr.NetmaskFunc, "cidrsubnet": cidr.SubnetFunc, "cidrsubnets": cidr.SubnetsFunc,
		"cidrcontains": ofStrings(2, cidrContains),
	}
}
