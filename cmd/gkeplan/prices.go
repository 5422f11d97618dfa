package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"slices"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/spf13/cobra"

	"github.com/gkeplan/gkeplan/internal/gke"
	"github.com/gkeplan/gkeplan/internal/gke/live"
	"github.com/gkeplan/gkeplan/internal/gke/machine"
	"github.com/gkeplan/gkeplan/internal/gke/prices"
	"github.com/gkeplan/gkeplan/internal/plan"
	"github.com/gkeplan/gkeplan/internal/report/output"
	"github.com/gkeplan/gkeplan/internal/support/hint"
	"github.com/gkeplan/gkeplan/internal/tree/source"
)

// refreshTimeout bounds reading the whole catalog, which is some tens of megabytes.
const refreshTimeout = 10 * time.Minute

type pricesFlags struct {
	file, refresh, endpoint, format string
}

func newPricesCommand() *cobra.Command {
	flags := pricesFlags{format: "text"}
	cmd := &cobra.Command{
		Use:   "prices [REGION [MACHINE_TYPE...]]",
		Short: "Show the list prices that plans use, or refresh them into a file",
		Long: `Show the list prices that plans use: their date, sources and regions, one region's prices, or those of some machine types.

--refresh reads today's prices from the Cloud Billing catalog into a file, which prices.file in the config can name.
It uses application default credentials, or $` + live.TokenVariable + `.`,
		Example: "  gkeplan prices europe-west1 n2-standard-4 n2-custom-6-16384\n  gkeplan prices --refresh prices.json",
		RunE: func(cmd *cobra.Command, args []string) error {
			if flags.refresh != "" {
				return flags.refreshFile(cmd, args)
			}
			return flags.show(cmd.OutOrStdout(), args)
		},
	}
	cmd.Flags().StringVar(&flags.file, "file", "", "show this price `FILE` in place of the built-in table")
	cmd.Flags().StringVar(&flags.refresh, "refresh", "", "write the Cloud Billing catalog's prices to `FILE`")
	cmd.Flags().StringVar(&flags.endpoint, "endpoint", "", "with --refresh, ask a test server at `URL` in place of Google")
	addChoice(cmd, &flags.format, "output", "o", "output format; json is the whole table, as a price file", "text", "json")
	cmd.MarkFlagsMutuallyExclusive("refresh", "file")
	cmd.MarkFlagsMutuallyExclusive("refresh", "output")
	return cmd
}

func (f pricesFlags) refreshFile(cmd *cobra.Command, args []string) error {
	if len(args) > 0 {
		return errors.New("--refresh reads every region, and takes no other argument")
	}
	if err := checkReplaceable(f.refresh); err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(cmd.Context(), refreshTimeout)
	defer cancel()
	client, err := live.ReadOnlyClient(ctx, f.endpoint, strings.TrimSpace(os.Getenv(live.TokenVariable)), "--endpoint")
	if err != nil {
		return err
	}
	table, err := prices.Catalog{Client: client, Endpoint: f.endpoint}.Read(ctx, time.Now().UTC())
	if err != nil {
		return err
	}
	data, err := table.Encode()
	if err != nil {
		return err
	}
	if err := source.WriteFile(f.refresh, data); err != nil {
		return err
	}
	fmt.Fprintf(cmd.ErrOrStderr(), "Wrote %s, with %s\n", output.Line(f.refresh), plan.Plural(len(table.Regions), "region"))
	return nil
}

// checkReplaceable keeps a mistyped name from costing a file that holds something else.
func checkReplaceable(file string) error {
	info, err := os.Stat(file)
	if errors.Is(err, fs.ErrNotExist) || err == nil && info.Size() == 0 {
		return nil
	}
	if _, err := readPrices(file); err != nil {
		return fmt.Errorf("refusing to overwrite it: %w", err)
	}
	return nil
}

func readPrices(file string) (*prices.Table, error) {
	if file == "" {
		return prices.BuiltIn(), nil
	}
	data, err := os.ReadFile(file)
	if err != nil {
		return nil, err
	}
	return prices.Parse(file, data)
}

func (f pricesFlags) show(w io.Writer, args []string) error {
	if f.endpoint != "" {
		return errors.New("--endpoint needs --refresh")
	}
	table, err := readPrices(f.file)
	switch {
	case err != nil:
		return err
	case f.format == "json" && len(args) > 0:
		return errors.New("--output json writes the whole table, and takes no region")
	case f.format == "json":
		data, err := table.Encode()
		if err == nil {
			_, err = w.Write(data)
		}
		return err
	case len(args) == 0:
		return showPriceSummary(w, table)
	}
	return showRegion(w, table, gke.Region(args[0]), args[1:])
}

func showPriceSummary(w io.Writer, table *prices.Table) error {
	lines := []string{
		"List prices of " + table.Date + ", in US dollars.",
		fmt.Sprintf("A cluster costs %.2f a month, without its nodes.", table.ClusterPerHour*prices.HoursPerMonth),
		"", "Sources:",
	}
	for _, credit := range table.Sources {
		lines = append(lines, "  "+output.Line(credit))
	}
	lines = append(lines, "", "Regions: "+output.Line(strings.Join(table.RegionNames(), ", ")), "", "gkeplan prices REGION shows one.")
	_, err := fmt.Fprintln(w, strings.Join(lines, "\n"))
	return err
}

func showRegion(w io.Writer, table *prices.Table, name string, machineTypes []string) error {
	region, listed := table.Regions[name]
	if !listed {
		return fmt.Errorf("the prices have no region %q%s", name, suggestion(hint.Closest(name, table.RegionNames())))
	}
	rows := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	if len(machineTypes) == 0 {
		listItems(rows, region)
	} else if err := listMachines(rows, region, machineTypes); err != nil {
		return err
	}
	fmt.Fprintf(rows, "\nList prices of %s in %s, in US dollars. A month has %d hours.\n", table.Date, output.Line(name), prices.HoursPerMonth)
	return rows.Flush()
}

func listItems(w io.Writer, region prices.Region) {
	fmt.Fprintln(w, "ITEM\tFOR\tON DEMAND\tSPOT")
	list := func(items map[string]prices.Price, unit string) {
		for _, item := range slices.Sorted(maps.Keys(items)) {
			spot := "-"
			if price := items[item]; len(price) > 1 {
				spot = fmt.Sprint(price[1])
			}
			fmt.Fprintf(w, "%s\t%s\t%v\t%s\n", output.Line(item), unit, items[item][0], spot)
		}
	}
	list(region.Hourly, "an hour")
	list(region.Monthly, "a GiB a month")
}

func listMachines(w io.Writer, region prices.Region, names []string) error {
	fmt.Fprintln(w, "MACHINE TYPE\tVCPUS\tMEMORY (GiB)\tGPUS\tA MONTH\tSPOT")
	for _, name := range names {
		shape, known := machine.ShapeOf(name)
		if !known {
			return fmt.Errorf("the machine type %q is not known%s", name, suggestion(strings.Join(machine.Closest(name), " or ")))
		}
		monthly := func(spot bool) string {
			dollars, found := region.Machine(name, spot)
			if !found {
				return "unpriced"
			}
			return fmt.Sprintf("%.2f", dollars)
		}
		fmt.Fprintf(w, "%s\t%g\t%g\t%g\t%s\t%s\n", output.Line(name), shape.VCPUs, shape.MemoryGiB, shape.GPUs, monthly(false), monthly(true))
	}
	return nil
}

func suggestion(meant string) string {
	if meant == "" {
		return ""
	}
	return "; did you mean " + meant + "?"
}
