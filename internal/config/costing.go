package config

import (
	"strconv"
	"strings"
)

// Costing says how a change is priced, and what a project may use.
type Costing struct {
	Prices Prices  `json:"prices,omitzero"`
	Quotas []Quota `json:"quotas,omitempty"`
}

// Prices replaces or adjusts the built-in list prices.
type Prices struct {
	// File is a price file, relative to the config's folder.
	File            string  `json:"file,omitempty"`
	DiscountPercent float64 `json:"discountPercent,omitempty"`
}

// Quota is the most vCPUs of a machine series, or GPUs of a model, that a project may have in a region.
type Quota struct {
	// Project is empty for a quota that each project has.
	Project string `json:"project,omitempty"`
	Region  string `json:"region"`
	// Family is a series such as n2, or an accelerator such as nvidia-l4.
	Family string  `json:"family"`
	Limit  float64 `json:"limit"`
}

// maxQuota is far above any real one.
const maxQuota = 1e9

func (c *Config) costingKeys() map[string]reader {
	return map[string]reader{
		"prices": c.mapping(map[string]reader{
			"file":            anyText(&c.Prices.File),
			"discountPercent": number(&c.Prices.DiscountPercent, "a number from 0 to 100, such as 15", 100),
		}),
		"quotas": listOf(c, &c.Quotas, c.quota),
	}
}

func (c *Config) quota(quota *Quota) reader {
	isRegion := func(name string) bool { return strings.Count(name, "-") == 1 && name == strings.ToLower(name) }
	return c.mapping(map[string]reader{
		"project": anyText(&quota.Project),
		"region":  text(&quota.Region, "a region, such as europe-west1", isRegion),
		"family":  anyText(&quota.Family),
		"limit":   number(&quota.Limit, "a number of vCPUs or GPUs, such as 2400", maxQuota),
	}, "region", "family", "limit")
}

func number(into *float64, what string, most float64) reader {
	return text(new(string), what, func(value string) bool {
		parsed, err := strconv.ParseFloat(value, 64)
		*into = parsed
		return err == nil && parsed >= 0 && parsed <= most
	})
}
