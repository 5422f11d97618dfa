package module

import (
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/gkeplan/gkeplan/internal/tf/eval/expr"
	"github.com/gkeplan/gkeplan/internal/tf/eval/value"
	"github.com/gkeplan/gkeplan/internal/tf/tfconfig"
)

// resource is an instance of a resource or a data source, as references see it.
type resource struct {
	*instance
	content *body
	values  expr.Memo
}

func newResource(i *instance) *resource { return &resource{i, i.body(), expr.Memo{}} }

func (r *resource) kind() string { return r.Labels[0] }

// link marks a value that names a resource.
type link struct {
	to        *resource
	attribute string
}

var namingAttributes = []string{"id", "name", "self_link"}

// Names implements value.Object.
func (r *resource) Names() ([]string, bool) {
	names := append(r.content.written(), "id")
	for name := range forms[r.kind()] {
		names = append(names, name)
	}
	slices.Sort(names)
	return slices.Compact(names), true
}

// Define implements expr.Definer.
func (r *resource) Define(name string) ([]expr.Definition, string) {
	for _, candidate := range []string{name, "input", "keepers", "name", "account_id"} {
		definitions, _ := r.content.Define(candidate)
		if definitions != nil {
			return definitions, r.address() + "." + candidate
		}
	}
	return nil, ""
}

// Attribute implements value.Object.
func (r *resource) Attribute(name string) (cty.Value, error) { return r.attribute(name), nil }

func (r *resource) attribute(name string) cty.Value {
	return r.values.Get(name, func() cty.Value {
		result := r.content.member(name)
		isGoogles := strings.HasPrefix(r.kind(), "google_")
		if result.IsNull() || isGoogles && isLeftToProvider(result) {
			result = r.computed(name)
		}
		if r.scope.marksEndpoints && r.kind() == tfconfig.ClusterType && slices.Contains(endpointAttributes, name) {
			return result.Mark(endpointOf{r})
		}
		if isSensitive(r.kind(), name) {
			return result.Mark(value.Sensitive{})
		}
		isLinked := r.kind() == tfconfig.ClusterType || r.kind() == subnetworkType
		if isLinked && r.Type == "resource" && slices.Contains(namingAttributes, name) {
			return result.Mark(link{r, name})
		}
		return result
	})
}

const subnetworkType = "google_compute_subnetwork"

// forms holds the attributes that follow from others, which stand in braces. They hold for a data source too.
var forms = map[string]map[string]string{
	"google_compute_network":         {"id": "projects/{project}/global/networks/{name}", "self_link": tfconfig.ComputeAPI + "{id}"},
	subnetworkType:                   {"id": "projects/{project}/regions/{region}/subnetworks/{name}", "self_link": tfconfig.ComputeAPI + "{id}"},
	"google_compute_resource_policy": {"id": "projects/{project}/regions/{region}/resourcePolicies/{name}", "self_link": tfconfig.ComputeAPI + "{id}"},
	"google_compute_reservation":     {"id": "projects/{project}/zones/{zone}/reservations/{name}", "self_link": tfconfig.ComputeAPI + "{id}"},
	"google_service_account": {
		"email": "{account_id}@{project}.iam.gserviceaccount.com", "member": "serviceAccount:{email}",
		"id": "projects/{project}/serviceAccounts/{email}", "name": "{id}",
	},
	"google_kms_key_ring":     {"id": "projects/{project}/locations/{location}/keyRings/{name}"},
	"google_kms_crypto_key":   {"id": "{key_ring}/cryptoKeys/{name}"},
	"google_pubsub_topic":     {"id": "projects/{project}/topics/{name}"},
	"google_bigquery_dataset": {"id": "projects/{project}/datasets/{dataset_id}"},
	"google_project":          {"id": "projects/{project_id}", "project_id": "{project}"},
	tfconfig.ClusterType: {
		"id": "projects/{project}/locations/{location}/clusters/{name}", "self_link": "https://container.googleapis.com/v1/{id}",
	},
}

// cosmetic arguments change in place in the Google provider, and are no part of any ID, link or address that it computes.
var cosmetic = []string{
	"annotations", "deletion_policy", "deletion_protection", "description", "disable_dependent_services", "disable_on_destroy",
	"display_name", "labels", "timeouts",
}

// textual attributes are strings, and never empty, in whatever resource has them.
var textual = []string{"email", "id", "name", "number", "self_link", "location", "project", "region", "zone"}

// computed returns an attribute that is not written.
func (r *resource) computed(name string) cty.Value {
	if r.Type == "resource" {
		result, isGenerated := r.generated(name)
		if isGenerated {
			return result
		}
	}
	if r.Type == "data" && r.kind() == "local_file" && name == "content" {
		text, _, err := r.scope.files.Text(r.content.member("filename"))
		if err == nil {
			return cty.StringVal(string(text))
		}
	}
	form := forms[r.kind()][name]
	accountID, _ := value.String(r.content.member("account_id"))
	switch {
	case name == "email" && form != "" && strings.Contains(accountID, "@"):
		return cty.StringVal(accountID[strings.LastIndex(accountID, "/")+1:])
	case form != "":
		return r.fill(form)
	case strings.HasPrefix(r.kind(), "google_") && slices.Contains([]string{"project", "region", "zone", "location"}, name):
		return r.place(name)
	}
	var traits value.Traits
	if slices.Contains(textual, name) {
		traits = value.Text
	}
	return value.Unknown(traits, r.kind()+"."+name, r.identity())
}

// identity is what decides the attributes that the provider computes.
func (r *resource) identity() cty.Value {
	switch {
	case r.kind() == tfconfig.ClusterType:
		id, _ := r.attribute("id").Unmark()
		return cty.TupleVal([]cty.Value{id, r.content.member("min_master_version")})
	case r.kind() == tfconfig.PoolType:
		return cty.TupleVal([]cty.Value{r.content.member("cluster"), r.content.member("name"), r.content.member("name_prefix")})
	case r.kind() == "google_project":
		return r.attribute("project_id")
	case r.kind() == "google_service_account":
		return r.attribute("email")
	case strings.HasPrefix(r.kind(), "google_"):
		return cty.TupleVal([]cty.Value{r.content.whole(append([]string{"project"}, cosmetic...)...), r.attribute("project")})
	case r.Type == "resource":
		return cty.TupleVal([]cty.Value{r.content.whole("timeouts"), r.lastingAddress()})
	}
	// The data sources of other providers read documents and run scripts.
	return cty.TupleVal([]cty.Value{r.content.whole(), r.scope.files.Named(r.content.whole())})
}

func (r *resource) fill(form string) cty.Value {
	var text strings.Builder
	isSecret := false
	for n, part := range strings.Split(strings.ReplaceAll(form, "}", "{"), "{") {
		if n%2 == 1 {
			attribute := r.attribute(part)
			part, isSecret = textOf(attribute), isSecret || attribute.HasMark(value.Sensitive{})
		}
		text.WriteString(part)
	}
	if isSecret {
		return cty.StringVal(text.String()).Mark(value.Sensitive{})
	}
	return cty.StringVal(text.String())
}

// textOf returns a string's text, known or not. That of any other value is unknown.
func textOf(v cty.Value) string {
	text, isString := value.String(v)
	if !isString && !v.IsNull() {
		text, _ = value.String(value.Derive("text", v))
	}
	return text
}

// generated returns the attributes of the resources that live only in Terraform's state.
func (r *resource) generated(name string) (result cty.Value, found bool) {
	drawn := func(from cty.Value) string {
		return textOf(value.Generate(r.kind()+"."+name, from, r.lastingAddress()))
	}
	prefix := textOf(r.content.member("prefix"))
	switch r.kind() + "." + name {
	case "terraform_data.output":
		return r.content.member("input"), true
	case "terraform_data.input", "terraform_data.triggers_replace", "null_resource.triggers":
		return value.Null(), true
	case "terraform_data.id":
		return cty.StringVal(drawn(r.content.member("triggers_replace"))), true
	case "random_id.hex", "random_id.dec", "random_id.b64_url", "random_id.b64_std", "random_pet.id":
		return cty.StringVal(prefix + drawn(r.content.whole())), true
	case "null_resource.id", "random_id.id", "random_string.id", "random_string.result", "random_uuid.id", "random_uuid.result",
		"random_password.result":
		return cty.StringVal(drawn(r.content.whole())), true
	}
	return cty.NilVal, false
}

// lastingAddress is the same at both revisions for a resource that keeps its place in the state.
func (r *resource) lastingAddress() cty.Value {
	return cty.StringVal(strings.ReplaceAll(r.scope.nextAddress(r.fullAddress()), "[0]", ""))
}
