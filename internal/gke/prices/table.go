// Package prices holds Google's list prices for what GKE's nodes are made of, in US dollars.
package prices

import (
	_ "embed" // for the built-in table
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"sync"
	"time"

	"github.com/gkeplan/gkeplan/internal/support/jsontree"
	"github.com/gkeplan/gkeplan/internal/tree/source"
)

// FormatVersion is the version of a price file.
const FormatVersion = 1

// Table is a price file.
type Table struct {
	FormatVersion int `json:"formatVersion"`
	// Date is the day of the prices, as YYYY-MM-DD.
	Date           string            `json:"date"`
	Sources        []string          `json:"sources"`
	ClusterPerHour float64           `json:"clusterPerHour"`
	Regions        map[string]Region `json:"regions"`
}

// Region holds one region's prices, by item.
type Region struct {
	// Hourly is for one of: a machine type (f1-micro), an accelerator (nvidia-l4), or a vCPU or a GiB of
	// memory of a series (n2/vcpu, n2-custom/memory, n2-extended/memory).
	Hourly map[string]Price `json:"hourly"`
	// Monthly is for a GiB of a disk type (pd-ssd), or of Local SSD (local-ssd, c4/local-ssd).
	Monthly map[string]Price `json:"monthly"`
}

// Price is the price on demand and then, where there is one, the Spot price.
type Price []float64

func (p Price) of(spot bool) (float64, bool) {
	index := 0
	if spot {
		index = 1
	}
	if index >= len(p) {
		return 0, false
	}
	return p[index], true
}

//go:embed prices.json
var builtIn []byte

// BuiltIn returns the table that gkeplan carries. It is read on the first call.
var BuiltIn = sync.OnceValue(func() *Table {
	table, err := Parse("prices.json", builtIn)
	if err != nil {
		panic(err) // a test reads the same bytes
	}
	return table
})

// Parse reads a price file. The name is for messages.
func Parse(name string, data []byte) (*Table, error) {
	data = source.Text(data)
	var table Table
	err := json.Unmarshal(data, &table)
	if table.FormatVersion > FormatVersion {
		return nil, fmt.Errorf("%s: the prices have format version %d, and this gkeplan reads %d: upgrade it", name, table.FormatVersion, FormatVersion)
	}
	if err != nil {
		return nil, fmt.Errorf("%s:%d: not a price file: %w", name, jsontree.ErrorLine(data, err), err)
	}
	if err := table.validate(); err != nil {
		return nil, fmt.Errorf("%s: not a price file: %w", name, err)
	}
	return &table, nil
}

// maxPrice is far above any machine's price, and keeps every sum finite.
const maxPrice = 1e6

func isPrice(amount float64) bool { return amount > 0 && amount <= maxPrice }

func (p Price) valid() bool {
	return len(p) >= 1 && len(p) <= 2 && !slices.ContainsFunc(p, func(amount float64) bool { return !isPrice(amount) })
}

func (t *Table) validate() error {
	if t.FormatVersion < 1 || len(t.Regions) == 0 || !isPrice(t.ClusterPerHour) {
		return errors.New("it needs formatVersion, clusterPerHour and regions; gkeplan prices --refresh writes one")
	}
	if _, err := time.Parse(time.DateOnly, t.Date); err != nil {
		return errors.New("its date must be a day, such as 2026-07-30")
	}
	var faulty []string
	for name, region := range t.Regions {
		for _, items := range []map[string]Price{region.Hourly, region.Monthly} {
			for item, price := range items {
				if !price.valid() {
					faulty = append(faulty, item+" in "+name)
				}
			}
		}
	}
	if len(faulty) > 0 {
		return fmt.Errorf("%s must be a list of a price above 0 and, if there is one, a Spot price", slices.Min(faulty))
	}
	return nil
}

// Encode writes the table with one price a line, so that two files compare well.
func (t *Table) Encode() ([]byte, error) {
	data, err := json.MarshalIndent(t, "", "\t")
	spreadPrice := regexp.MustCompile(`\[\s+([\d.e-]+)(?:(,)\s+([\d.e-]+))?\s+\]`)
	return append(spreadPrice.ReplaceAll(data, []byte("[$1$2$3]")), '\n'), err
}

// RegionNames lists the regions in order.
func (t *Table) RegionNames() []string { return slices.Sorted(maps.Keys(t.Regions)) }
