# A pool starts empty only when it is created, so lint must fail on a new one, and only warn of a committed one.
cat >main.tf <<'END'
resource "google_container_cluster" "main" {
  name                     = "prod"
  project                  = "acme-prod"
  location                 = "us-central1"
  initial_node_count       = 1
  remove_default_node_pool = true
}
resource "google_container_node_pool" "web" {
  name    = "web"
  cluster = google_container_cluster.main.id
  autoscaling {
    min_node_count = 1
    max_node_count = 3
  }
}
END
status=0
"$G" lint >"$D/new" || status=$?
save
[ "$status" = 1 ] && grep -q 'error: .*pool-starts-empty' "$D/new" &&
  "$G" lint >"$D/committed" && grep -q 'warning: .*pool-starts-empty' "$D/committed"
