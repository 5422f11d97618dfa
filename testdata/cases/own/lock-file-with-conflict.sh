# A lock file that cannot be read must not be planned as if nothing pinned the provider.
cat >main.tf <<'EOF'
resource "google_container_cluster" "main" {
  name               = "prod"
  location           = "us-central1"
  initial_node_count = 1
}
EOF
printf '%s\n' 'provider "registry.terraform.io/hashicorp/google" {' '<<<<<<< ours' '  version = "6.20.0"' '}' >.terraform.lock.hcl
status=0
"$G" lint >"$D/said" 2>&1 || status=$?
[ "$status" = 2 ] && grep -q '.terraform.lock.hcl:2' "$D/said"
