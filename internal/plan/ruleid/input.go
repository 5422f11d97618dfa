package ruleid

// The rules that are reported while reading the files.
var (
	ConfigChanged     = ID{"config-changed"}
	GuessedRelease    = ID{"guessed-release"}
	LingeringSync     = ID{"lingering-sync"}
	StaleSetter       = ID{"stale-setter"}
	SyncFails         = ID{"sync-fails"}
	UnsetVariable     = ID{"unset-variable"}
	DuplicateIdentity = ID{"duplicate-identity"}
	HelmTemplate      = ID{"helm-template"}
	Placeholder       = ID{"placeholder"}
	UndeclaredUnit    = ID{"undeclared-unit"}
	UnlistedManifest  = ID{"unlisted-manifest"}
	UnreadableFile    = ID{"unreadable-file"}
	UnrenderableUnit  = ID{"unrenderable-unit"}
)
