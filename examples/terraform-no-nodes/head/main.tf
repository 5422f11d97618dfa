provider "google" {
  project = "acme-prod"
}

resource "google_container_cluster" "main" {
  name                     = "main"
  location                 = "europe-west1"
  initial_node_count       = 1
  remove_default_node_pool = true
}

resource "google_container_node_pool" "apps" {
  name    = "apps"
  cluster = google_container_cluster.main.id

  autoscaling {
    min_node_count = 3
    max_node_count = 20
  }
}
