package expr_test

import (
	"flag"
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"
)

var (
	seed  = flag.Uint64("seed", 1, "the seed of the expressions that are compared with terraform console")
	count = flag.Int("expressions", 1500, "how many expressions are compared with terraform console")
)

// grammar is how to write one kind of value. In a form, # and a letter stand for an expression of that kind.
type grammar struct{ literals, forms []string }

func alternatives(text string) []string {
	return regexp.MustCompile(`\s*[;\n]\s*`).Split(strings.TrimSpace(text), -1)
}

// The kinds are strings, numbers, booleans, lists of strings, lists of numbers, maps, and anything.
// The forms keep clear of three places where this evaluator is more lenient than Terraform: an operand of && or ||
// that does not decide it, a negative index to element, and the condition of a for over nothing.
var grammars = map[byte]grammar{
	's': {alternatives(`""; "a"; "b"; "Pool-1"; "e2-standard-4"; " é ß "; "1"; "true"; "a,b,,c"; "zones/b/pools"; "x\ny\n"`), alternatives(`
		"${#s}-${#n}"; "%{ if #b }${#s}%{ else }no%{ endif }"; "%{ for x in #l ~} ${x},%{ endfor }"; (#b ? #s : #s); (#b ? #s : #n)
		lower(#s); upper(#s); title(#s); strrev(#s); chomp(#s); trimspace(#s); trim(#s, #s); trimprefix(#s, #s); trimsuffix(#s, #s)
		substr(#s, #n, #n); replace(#s, #s, #s); replace(#s, "/([a-e])/", "$1$1"); regex("[a-z]+", #s); indent(2, #s); basename(#s); dirname(#s)
		join(#s, #l); format("%s/%03d", #s, #n); format("%v|%q", #a, #s); format("%.2f %t", #n, #b); tostring(#a); coalesce(#s, #s); coalesce(#n, #s)
		element(#l, abs(#n)); (#l)[#n]; (#m)[#s]; (#m).a; lookup(#m, #s, #s); lookup(#m, #s); one(#l); try((#m).b, #s)
		md5(#s); sha1(#s); sha256(#s); sha512(#s); base64sha256(#s); base64sha512(#s); base64encode(#s); base64decode(base64encode(#s)); base64decode(#s)
		urlencode(#s); uuidv5("dns", #s); textencodebase64(#s, "UTF-16LE"); textdecodebase64(base64encode(#s), "ISO-8859-1"); jsonencode(#a); yamlencode(#a)
		cidrsubnet("10.0.0.0/16", 4, #n); cidrhost("10.1.2.0/24", #n); cidrsubnet("fd00::/56", #n, 1); cidrnetmask("10.0.0.0/${#n}")
		formatdate("YYYY-MM-DD hh:mm", timeadd("2026-02-28T23:00:00Z", "${#n}h")); templatefile("name.tftpl", { prefix = #s, zones = #l })
		file("pools/apps.yaml"); file(#s); filemd5("name.tftpl"); filebase64("name.tftpl"); filebase64sha256("name.tftpl")`)},
	'n': {alternatives(`0; 1; 2; 3; 12; -1; 1.5`), alternatives(`
		(#n + #n); (#n - #n); (#n * #n); (#n / 4); (#n % 3); -(#n); (#b ? #n : #n); abs(#n); ceil(#n); floor(#n); signum(#n); pow(#n, 2); log(8, 2)
		max(#n, #n); min(#q...); sum(#q); length(#s); length(#l); length(#m); index(#l, #s); parseint(#s, 16); tonumber(#s); element(#q, abs(#n))
		timecmp("2026-01-01T00:00:00Z", "2026-01-01T01:00:00+01:00"); yamldecode(file("pools/apps.yaml")).size`)},
	'b': {alternatives(`true; false`), alternatives(`
		(can(#a) && try(#b == true, false)); (try(#b == true, false) || !can(#a)); !(#b); (#n < #n); (#n >= #n); (#a == #a); (#s != #s); (#l == #l); can(#a); tobool(#s); contains(#l, #s); contains(#q, #a)
		startswith(#s, #s); endswith(#s, #s); strcontains(#s, #s); alltrue([#b, #b]); anytrue([for x in #l : x == #s]); fileexists("name.${#s}")`)},
	'l': {alternatives(`[]; ["a"]; ["b", "a", "b"]; ["a", "", "1"]; tolist(["c", "a"]); toset(["b", "a"])`), alternatives(`
		[#s, #s]; [for x in #l : upper(x)]; [for i, x in #l : "${i}${x}" if x != #s]; [for k, v in #m : k]; (#b ? #l : #l); (#b ? #q : #l); (#l)[*]; (#s)[*]
		[{ n = #s }, { n = #s }][*].n; concat(#l, #l); concat(#l, #q); compact(#l); distinct(#l); sort(#l); reverse(#l); slice(#l, #n, #n); flatten([#l, [#l], #s])
		split(#s, #s); keys(#m); values(#m); tolist(#l); toset(#l); toset([#s, #n]); coalescelist(#l, #l); setunion(#l, #l); setintersection(#l, #l); setsubtract(#l, #l)
		formatlist("%s=%s", #l, #s); regexall("[a-z]", #s); matchkeys(#l, #l, #l); fileset(".", "pools/**"); fileset("pools", "*.{yaml,csv}"); cidrsubnets("10.0.0.0/8", #n, 4)`)},
	'q': {alternatives(`[1]; [3, 1, 2]; []`), alternatives(`[#n, #n]; range(#n); range(#n, 9, 2); [for x in #q : x * #n]; [for x in #l : length(x)]; toset(#q)`)},
	'm': {alternatives(`{}; { a = "1" }; { a = "x", b = "y" }; tomap({ b = "z" })`), alternatives(`
		{ (#s) = #s }; { a = #s, b = #n }; merge(#m, #m); merge(#m, null); merge([#m, #m]...); tomap(#m); zipmap(#l, #l); (#b ? #m : #m)
		{ for x in #l : x => #s }; { for k, v in #m : "${k}2" => v if try(#b == true, false) }; jsondecode(jsonencode(#m)); yamldecode(yamlencode(#m)); csvdecode(file("pools/gpu/a100.csv"))[0]`)},
	'a': {alternatives(`null; 1; "a"; true; [1, "a"]; { a = [] }`), alternatives(`
		#s; #n; #b; #l; #q; #m; [#a, #a]; { k = #a }; (#b ? #a : #a); (#b ? #a : null); try(#a, #a); coalesce(#a, #a); lookup(#m, #s, #a); tolist([#a, #a])
		{ for x in #l : x => x... }; chunklist(#l, #n); setproduct(#l, #q); transpose({ a = #l, b = #l }); (#a)[*]; one([#a]); alltrue([#a])`)},
}

const (
	kinds = "snblqma"
	// One operand in so many is of the wrong kind, since try and can turn on what fails.
	wrongKindEvery = 12
)

var placeholder = regexp.MustCompile("#[" + kinds + "]")

func draw(random *rand.Rand, kind byte, depth int) string {
	options := grammars[kind].forms
	if depth == 0 {
		options = grammars[kind].literals
	}
	return placeholder.ReplaceAllStringFunc(options[random.IntN(len(options))], func(mark string) string {
		if random.IntN(wrongKindEvery) == 0 {
			mark = "#a"
		}
		operand := draw(random, mark[1], random.IntN(depth))
		return "(" + operand + ")"
	})
}

func TestSeededExpressionsAgreeWithTerraform(t *testing.T) {
	random := rand.New(rand.NewPCG(*seed, 0))
	expressions := make([]string, *count)
	for i := range expressions {
		expressions[i] = draw(random, kinds[i%len(kinds)], 1+random.IntN(3))
	}
	failing := compareWithConsole(t, "terraform", expressions)
	if failing > len(expressions)/2 {
		t.Errorf("%d of %d expressions fail, so too few values are compared", failing, len(expressions))
	}
}

func TestConvertAgreesWithTerraform(t *testing.T) {
	if !strings.Contains(string(runProgram(t, "terraform", "", "", "metadata", "functions", "-json")), `"convert"`) {
		t.Skip("this Terraform is older than convert")
	}
	compareWithConsole(t, "terraform", alternatives(`
		convert("1", number); convert("x", number); convert(["a", "a", 1], set(string)); convert([1, "a"], list(any))
		convert(null, list(string)); convert({a = 1, c = 2}, object({a = string})); convert({a = 1}, object({b = string}))
		convert({a = 1}, object({a = string, b = optional(number)})); convert({a = 1}, object({a = string, b = optional(number, 3)}))
		issensitive(convert(sensitive("1"), number))`))
}

func TestOpenTofusOwnFunctionsAgreeWithIt(t *testing.T) {
	compareWithConsole(t, "tofu", alternatives(`
		base64gunzip(base64gzip("pool")); base64gunzip("pool"); urldecode("a%20b+c"); urldecode("%")
		cidrcontains("10.0.0.0/8", "10.1.0.0/16"); cidrcontains("10.0.0.0/16", "10.0.0.0/8"); cidrcontains("10.0.0.0/8", "11.0.0.1")
		cidrcontains("10.0.0.0/8", "fd00::1"); issensitive(sensitive("a")); nonsensitive(sensitive("a"))`))
}
