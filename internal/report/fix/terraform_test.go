package fix

import (
	"strings"
	"testing"
)

const (
	hclCluster = "resource \"google_container_cluster\" \"main\" {\n  name               = \"main\"\n  location           = \"europe-west1\"\n  initial_node_count = 1\n"
	hclChannel = hclCluster + "\n  release_channel {\n    channel = var.channel # why\n  }\n}\n"
)

func texts(byName map[string]string) files {
	all := files{}
	for name, text := range byName {
		all[name] = []byte(text)
	}
	return all
}

func TestMendsTerraform(t *testing.T) {
	const call = "module \"gke\" {\n  source = \"./gke\"\n}\n"
	for name, c := range map[string]struct {
		base, head map[string]string
		// file is to end with want.
		file, want string
	}{
		"a value's case": {nil, map[string]string{"main.tf": hclCluster + "  networking_mode    = \"routes\" # why\n}\n"},
			"main.tf", "  networking_mode    = \"ROUTES\" # why\n}\n"},
		"a variable": {nil, map[string]string{"main.tf": hclChannel + "variable \"channel\" {}\n", "terraform.tfvars": "channel = \"stable\"\r\n"},
			"terraform.tfvars", "channel = \"STABLE\"\r\n"},
		"a version's v": {nil, map[string]string{"main.tf": hclCluster + "  min_master_version = \"v1.35\"\n}\n"}, "main.tf", "\"1.35\"\n}\n"},
		"a name's case": {nil, map[string]string{"main.tf": hclCluster + "  enableTpu          = false\n}\n"}, "main.tf", "  enable_tpu         = false\n}\n"},
		"an output":     {nil, map[string]string{"main.tf": hclCluster + "  endpoint           = \"x\" # why\n}\n"}, "main.tf", "= 1\n  # why\n}\n"},
		"an address": {
			map[string]string{"main.tf": strings.Replace(hclCluster, `"main" {`, `"old" {`, 1) + "}"}, map[string]string{"main.tf": hclCluster + "}"},
			"main.tf", "}\n\nmoved {\n  from = google_container_cluster.old\n  to   = google_container_cluster.main\n}\n",
		},
		"a module's name": {
			map[string]string{"main.tf": strings.Replace(call, `"gke"`, `"old"`, 1), "gke/main.tf": hclCluster + "}\n"},
			map[string]string{"main.tf": call, "gke/main.tf": hclCluster + "}\n"},
			"main.tf", call + "\nmoved {\n  from = module.old\n  to   = module.gke\n}\n",
		},
	} {
		got, result := mend(t, texts(c.base), texts(c.head))
		if !strings.HasSuffix(string(got[c.file]), c.want) || len(result.Files) != 1 {
			t.Errorf("%s: got %s\nskipped %+v\nleft %+v", name, got[c.file], result.Skipped, result.Left)
		}
	}
}

func TestLeavesAVariableThatAnotherResourceReads(t *testing.T) {
	const reader = "variable \"channel\" { default = \"stable\" }\nresource \"google_storage_bucket\" \"b\" { name = var.channel }\n"
	_, result := mend(t, nil, texts(map[string]string{"main.tf": hclChannel + reader}))
	if len(result.Files) > 0 || len(result.Skipped) != 1 || !strings.Contains(result.Skipped[0].Reason, "reads the value too") {
		t.Errorf("it edits %d files, and skips %+v", len(result.Files), result.Skipped)
	}
}

func TestADiffOfTerraformShowsOnlyTheEditedText(t *testing.T) {
	main := strings.Replace(hclChannel, "var.channel", "var.settings.channel", 1) + "variable \"settings\" {}\n"
	_, result := mend(t, nil, texts(map[string]string{"main.tf": main, "terraform.tfvars": "settings = { channel = \"stable\", word = \"hunter2\" }\n"}))
	if len(result.Files) != 1 {
		t.Fatalf("it skips %+v", result.Skipped)
	}
	if diff := string(result.Files[0].Diff()); strings.Contains(diff, "hunter2") || !strings.Contains(diff, "STABLE") {
		t.Error(diff)
	}
}
