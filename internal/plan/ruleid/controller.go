package ruleid

// The rules that are reported while admitting and simulating.
var (
	ApplyModeMatters     = ID{"apply-mode-matters"}
	CallsDelayed         = ID{"calls-delayed"}
	ClusterNotReady      = ID{"cluster-not-ready"}
	ClusterRefPath       = ID{"cluster-ref-path"}
	DeniedEditUndone     = ID{"denied-edit-undone"}
	DestroyRefused       = ID{"destroy-refused"}
	Drift                = ID{"drift"}
	EditDoesNothing      = ID{"edit-does-nothing"}
	EmptiedObject        = ID{"emptied-object"}
	EmptyUpdate          = ID{"empty-update"}
	FailsIfRecreated     = ID{"fails-if-recreated"}
	ForcedSync           = ID{"forced-sync"}
	ForcesReplacement    = ID{"forces-replacement"}
	IgnoredAnnotation    = ID{"ignored-annotation"}
	IgnoredField         = ID{"ignored-field"}
	ImmutableField       = ID{"immutable-field"}
	ImmutableInGKE       = ID{"immutable-in-gke"}
	ImpossibleReference  = ID{"impossible-reference"}
	InvalidAnnotation    = ID{"invalid-annotation"}
	InvalidMetadata      = ID{"invalid-metadata"}
	InvalidReference     = ID{"invalid-reference"}
	InvalidStateIntoSpec = ID{"invalid-state-into-spec"}
	KeptBySync           = ID{"kept-by-sync"}
	ListOrder            = ID{"list-order"}
	ManagedTwice         = ID{"managed-twice"}
	MissingField         = ID{"missing-field"}
	MissingReference     = ID{"missing-reference"}
	MovedBetweenUnits    = ID{"moved-between-units"}
	NullValue            = ID{"null-value"}
	OutputOnlyField      = ID{"output-only-field"}
	PoolLost             = ID{"pool-lost"}
	ProviderRelease      = ID{"provider-release"}
	ReconcileFails       = ID{"reconcile-fails"}
	RefusedTransition    = ID{"refused-transition"}
	RemovedFieldKept     = ID{"removed-field-kept"}
	TerraformInvalid     = ID{"terraform-invalid"}
	UnknownField         = ID{"unknown-field"}
	UnknownKind          = ID{"unknown-kind"}
	UpdateLoop           = ID{"update-loop"}
	UpgradeRace          = ID{"upgrade-race"}
	WrongType            = ID{"wrong-type"}
)
