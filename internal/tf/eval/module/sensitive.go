package module

import (
	"slices"
	"strings"

	"github.com/gkeplan/gkeplan/internal/support/lazyregexp"
)

// isSensitive reports whether a provider marks an attribute of a resource or a data source as sensitive.
func isSensitive(kind, attribute string) bool {
	provider, _, _ := strings.Cut(kind, "_")
	if slices.Contains(listedProviders, provider) {
		return slices.Contains(sensitiveAttributes[kind], attribute)
	}
	// Without a schema this is a guess, which can only hide more.
	return secretStore().MatchString(kind+"."+attribute) && !slices.Contains(textual, attribute)
}

var (
	listedProviders = []string{"google", "kubernetes", "local", "random", "tls"}
	secretStore     = lazyregexp.New(`secret|passw|token|credential|sensitive|private_key|api_key|sops|vault|ssm_parameter`)
)

// sensitiveAttributes are as terraform providers schema gives them for google 7.33, kubernetes 3.1, local 2.9,
// random 3.9 and tls 4.3. A block counts whole if any attribute in it does.
var sensitiveAttributes = map[string][]string{
	"google_active_directory_domain_trust":                       {"trust_handshake_secret"},
	"google_alloydb_cluster":                                     {"initial_user"},
	"google_alloydb_user":                                        {"password"},
	"google_apigee_keystores_aliases_key_cert_file":              {"key", "password"},
	"google_apikeys_key":                                         {"key_string"},
	"google_app_engine_application":                              {"iap"},
	"google_bigquery_connection":                                 {"cloud_sql", "configuration"},
	"google_bigquery_data_transfer_config":                       {"sensitive_params"},
	"google_certificate_manager_certificate":                     {"self_managed"},
	"google_certificate_manager_trust_config":                    {"trust_stores"},
	"google_client_config":                                       {"access_token"},
	"google_composer_user_workloads_secret":                      {"data"},
	"google_compute_backend_bucket_signed_url_key":               {"key_value"},
	"google_compute_backend_service":                             {"iap", "security_settings"},
	"google_compute_backend_service_signed_url_key":              {"key_value"},
	"google_compute_disk":                                        {"disk_encryption_key", "source_image_encryption_key", "source_snapshot_encryption_key"},
	"google_compute_image":                                       {"image_encryption_key", "source_disk_encryption_key", "source_image_encryption_key", "source_snapshot_encryption_key"},
	"google_compute_instance":                                    {"attached_disk", "boot_disk"},
	"google_compute_instance_from_template":                      {"attached_disk", "boot_disk"},
	"google_compute_instance_template":                           {"disk"},
	"google_compute_region_backend_service":                      {"iap"},
	"google_compute_region_disk":                                 {"disk_encryption_key", "source_image_encryption_key", "source_snapshot_encryption_key"},
	"google_compute_region_instance_template":                    {"disk"},
	"google_compute_region_ssl_certificate":                      {"certificate", "private_key"},
	"google_compute_router_peer":                                 {"md5_authentication_key"},
	"google_compute_snapshot":                                    {"snapshot_encryption_key", "source_disk_encryption_key"},
	"google_compute_ssl_certificate":                             {"certificate", "private_key"},
	"google_compute_vpn_tunnel":                                  {"shared_secret"},
	"google_container_cluster":                                   {"master_auth"},
	"google_data_loss_prevention_deidentify_template":            {"deidentify_config"},
	"google_database_migration_service_connection_profile":       {"alloydb", "cloudsql", "mysql", "oracle", "postgresql"},
	"google_datastream_connection_profile":                       {"forward_ssh_connectivity", "mongodb_profile", "mysql_profile", "oracle_profile", "postgresql_profile", "sql_server_profile"},
	"google_dialogflow_cx_agent":                                 {"git_integration_settings"},
	"google_dialogflow_cx_tool":                                  {"open_api_spec"},
	"google_dialogflow_cx_tool_version":                          {"tool"},
	"google_edgecontainer_cluster":                               {"cluster_ca_certificate"},
	"google_firebase_app_check_debug_token":                      {"token"},
	"google_firebase_app_check_device_check_config":              {"private_key"},
	"google_firebase_app_check_recaptcha_v3_config":              {"site_secret"},
	"google_firestore_user_creds":                                {"secure_password"},
	"google_iam_oauth_client_credential":                         {"client_secret"},
	"google_iam_workforce_pool_provider":                         {"oidc"},
	"google_iap_client":                                          {"secret"},
	"google_iap_settings":                                        {"access_settings"},
	"google_identity_platform_config":                            {"client"},
	"google_kms_secret":                                          {"plaintext"},
	"google_kms_secret_asymmetric":                               {"plaintext"},
	"google_kms_secret_ciphertext":                               {"additional_authenticated_data", "plaintext"},
	"google_monitoring_notification_channel":                     {"sensitive_labels"},
	"google_monitoring_uptime_check_config":                      {"http_check"},
	"google_netapp_active_directory":                             {"password"},
	"google_network_services_edge_cache_keyset":                  {"public_key"},
	"google_parameter_manager_parameter_version":                 {"parameter_data"},
	"google_parameter_manager_parameter_version_render":          {"parameter_data", "rendered_parameter_data"},
	"google_parameter_manager_regional_parameter_version":        {"parameter_data"},
	"google_parameter_manager_regional_parameter_version_render": {"parameter_data", "rendered_parameter_data"},
	"google_public_ca_external_account_key":                      {"b64_mac_key", "b64url_mac_key", "key_id", "mac_key"},
	"google_redis_instance":                                      {"auth_string"},
	"google_secret_manager_regional_secret_version":              {"secret_data"},
	"google_secret_manager_regional_secret_version_access":       {"secret_data"},
	"google_secret_manager_secret_version":                       {"secret_data"},
	"google_secret_manager_secret_version_access":                {"secret_data"},
	"google_secure_source_manager_hook":                          {"sensitive_query_string"},
	"google_service_account_access_token":                        {"access_token"},
	"google_service_account_id_token":                            {"id_token"},
	"google_service_account_jwt":                                 {"jwt"},
	"google_service_account_key":                                 {"private_key"},
	"google_sql_database_instance":                               {"replica_configuration", "root_password", "server_ca_cert"},
	"google_sql_source_representation_instance":                  {"password"},
	"google_sql_ssl_cert":                                        {"cert", "private_key", "server_ca_cert"},
	"google_sql_user":                                            {"password"},
	"google_storage_bucket_object":                               {"content", "customer_encryption"},
	"google_storage_hmac_key":                                    {"secret"},
	"google_storage_object_signed_url":                           {"credentials"},
	"google_storage_transfer_job":                                {"transfer_spec"},
	"kubernetes_secret":                                          {"binary_data", "data"},
	"kubernetes_secret_v1":                                       {"binary_data", "data"},
	"kubernetes_token_request_v1":                                {"token"},
	"local_file":                                                 {"sensitive_content"},
	"local_sensitive_file":                                       {"content", "content_base64"},
	"random_bytes":                                               {"base64", "hex"},
	"random_password":                                            {"bcrypt_hash", "result"},
	"tls_cert_request":                                           {"private_key_pem"},
	"tls_locally_signed_cert":                                    {"ca_private_key_pem"},
	"tls_private_key":                                            {"private_key_openssh", "private_key_pem", "private_key_pem_pkcs8"},
	"tls_public_key":                                             {"private_key_openssh", "private_key_pem"},
	"tls_self_signed_cert":                                       {"private_key_pem"},
}
