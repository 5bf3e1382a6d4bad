# Add this job to Prometheus's configuration. /metrics needs a key, which a scrape by annotations cannot send.
scrape_configs:
  - job_name: evalverdict
    authorization:
      # Mount a file here that holds one of the service's keys. If it has no keys, leave `authorization` out.
      credentials_file: /etc/prometheus/secrets/evalverdict/key
    kubernetes_sd_configs:
      - role: pod
        selectors:
          - {role: pod, label: app=evalverdict}
    relabel_configs:
      - {source_labels: [__meta_kubernetes_pod_container_port_name], regex: http, action: keep}
      - {source_labels: [__meta_kubernetes_pod_name], target_label: pod}
