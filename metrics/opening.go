package metrics

// Opening is how a listener fares with an engine on a whole corpus, beside the
// engine alone at the same setting.
type Opening struct {
	Engine   string `json:"engine"`
	Listener string `json:"listener"`
	// Installed is the package and version of a listener that is not a port.
	Installed string `json:"installed,omitempty"`
	Condition string `json:"condition"`
	// In Opened, a hit is a keyword that opened a recording, and a false alarm a false opening.
	Opened Point `json:"opened"`
	Heard  Point `json:"heard"`
}
