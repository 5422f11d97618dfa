package releases

import (
	"strings"
	"testing"
)

func TestChoose(t *testing.T) {
	for _, test := range []struct {
		locked, constraints, want string
		mayBeNewer, impossible    bool
	}{
		{locked: "6.20.0", constraints: "~> 6.0", want: "6.20.0"},
		{locked: "5.42.0", constraints: "~> 6.0", want: "6.50.0"},
		{locked: "nonsense", constraints: "nonsense; 6.20", want: "6.20.0"},
		{locked: "99.1.0", want: "99.1.0", mayBeNewer: true},
		{want: Newest().String(), mayBeNewer: true},
		{constraints: ">= 4.0", want: Newest().String(), mayBeNewer: true},
		{constraints: "~> 6", want: "6.50.0"},
		{constraints: "~>6.49.0", want: "6.49.3"},
		{constraints: ">= 5.0, < 7; != 6.50.0; <= 6.50", want: "6.49.3"},
		{constraints: "< 4.0", want: "3.90.1"},
		{constraints: "~> 99.0", want: "99.0.0", mayBeNewer: true},
		{constraints: "> 99.0", want: "99.0.1", mayBeNewer: true},
		{constraints: "~> 7.0; < 7", want: Newest().String(), impossible: true},
	} {
		got := Choose(Google, test.locked, strings.Split(test.constraints, ";"))
		if got.Release.String() != test.want || got.MayBeNewer != test.mayBeNewer || got.Impossible != test.impossible {
			t.Errorf("%+v: got %s, may be newer: %v, impossible: %v", test, got.Release, got.MayBeNewer, got.Impossible)
		}
	}
}

func TestRowsFollowBackports(t *testing.T) {
	port := Field{Beta, Cluster, "node_pool.node_config.kubelet_config.insecure_kubelet_readonly_port_enabled"}
	if got, want := port.Row().When(Exists, Known()), "5.44 to 5.45.2 and 6.2 or later"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
	if (Field{Google, Cluster, "node_pool.cluster"}).Row() != nil {
		t.Error("a node_pool block has the cluster argument of a pool's resource")
	}
}

func TestEveryRowCanBeRead(t *testing.T) {
	for field := range Fields {
		if row := field.Row(); row != nil && row.When(Exists, Known()) == "" {
			t.Errorf("no release has %v", field)
		}
	}
}
