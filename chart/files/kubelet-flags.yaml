# The flags of the kubelet. A test holds `known` to the newest one's help.
oldest: "1.23"
newest: "1.34"
known: [
  address, allowed-unsafe-sysctls, anonymous-auth, application-metrics-count-limit, authentication-token-webhook,
  authentication-token-webhook-cache-ttl, authorization-mode, authorization-webhook-cache-authorized-ttl,
  authorization-webhook-cache-unauthorized-ttl, boot-id-file, bootstrap-kubeconfig, cert-dir, cgroup-driver,
  cgroup-root, cgroups-per-qos, client-ca-file, cloud-provider, cluster-dns, cluster-domain, config, config-dir,
  container-hints, container-log-max-files, container-log-max-size, container-runtime-endpoint, containerd,
  containerd-namespace, contention-profiling, cpu-cfs-quota, cpu-cfs-quota-period, cpu-manager-policy,
  cpu-manager-policy-options, cpu-manager-reconcile-period, enable-controller-attach-detach,
  enable-debugging-handlers, enable-load-reader, enable-server, enforce-node-allocatable, event-burst, event-qps,
  event-storage-age-limit, event-storage-event-limit, eviction-hard, eviction-max-pod-grace-period,
  eviction-minimum-reclaim, eviction-pressure-transition-period, eviction-soft, eviction-soft-grace-period,
  exit-on-lock-contention, experimental-allocatable-ignore-eviction, experimental-mounter-path, fail-cgroupv1,
  fail-swap-on, feature-gates, file-check-frequency, global-housekeeping-interval, hairpin-mode, healthz-bind-address,
  healthz-port, help, hostname-override, housekeeping-interval, http-check-frequency,
  image-credential-provider-bin-dir, image-credential-provider-config, image-gc-high-threshold,
  image-gc-low-threshold, image-service-endpoint, kernel-memcg-notification, kube-api-burst, kube-api-content-type,
  kube-api-qps, kube-reserved, kube-reserved-cgroup, kubeconfig, kubelet-cgroups, local-storage-capacity-isolation,
  lock-file, log-cadvisor-usage, log-flush-frequency, log-json-info-buffer-size, log-json-split-stream,
  log-text-info-buffer-size, log-text-split-stream, logging-format, machine-id-file, make-iptables-util-chains,
  manifest-url, manifest-url-header, max-open-files, max-pods, maximum-dead-containers,
  maximum-dead-containers-per-container, memory-manager-policy, minimum-container-ttl-duration,
  minimum-image-ttl-duration, node-ip, node-labels, node-status-max-images, node-status-update-frequency,
  oom-score-adj, pod-cidr, pod-infra-container-image, pod-manifest-path, pod-max-pids, pods-per-core, port,
  protect-kernel-defaults, provider-id, qos-reserved, read-only-port, register-node, register-with-taints,
  registry-burst, registry-qps, reserved-cpus, reserved-memory, resolv-conf, root-dir, rotate-certificates,
  rotate-server-certificates, runonce, runtime-cgroups, runtime-request-timeout, seccomp-default,
  serialize-image-pulls, storage-driver-buffer-duration, storage-driver-db, storage-driver-host,
  storage-driver-password, storage-driver-secure, storage-driver-table, storage-driver-user,
  streaming-connection-idle-timeout, sync-frequency, system-cgroups, system-reserved, system-reserved-cgroup,
  tls-cert-file, tls-cipher-suites, tls-min-version, tls-private-key-file, topology-manager-policy,
  topology-manager-policy-options, topology-manager-scope, v, version, vmodule, volume-plugin-dir,
  volume-stats-agg-period]
# What each entry between commas has to look like, in the flags that are set most often.
forms:
  - {flags: [eviction-hard, eviction-soft], entry: "[^<]*<.*", example: memory.available<100Mi}
  - {flags: [feature-gates], entry: "[^=]+=([01tTfF]|true|True|TRUE|false|False|FALSE)", example: Name=true}
  - {flags: [kube-reserved, system-reserved], entry: "[^=]*=.*", example: "cpu=100m,memory=1Gi"}
  - {flags: [eviction-minimum-reclaim], entry: "[^=]*=.*", example: memory.available=100Mi}
  - {flags: [eviction-soft-grace-period], entry: "[^=]*=.*", example: memory.available=1m}
  - flags: [image-gc-high-threshold, image-gc-low-threshold, max-pods, pod-max-pids, v]
    entry: "[-+]?[0-9]+"
    example: a whole number
# By the first version that has them.
added:
  "1.25": [local-storage-capacity-isolation]
  "1.26": [topology-manager-policy-options]
  "1.28": [config-dir]
  "1.30": [log-text-info-buffer-size, log-text-split-stream]
  "1.31": [fail-cgroupv1]
# By the first version that refuses them.
removed:
  "1.24": [
    cni-bin-dir, cni-cache-dir, cni-conf-dir, docker, docker-endpoint, docker-env-metadata-whitelist, docker-only,
    docker-root, docker-tls, docker-tls-ca, docker-tls-cert, docker-tls-key, dynamic-config-dir,
    experimental-check-node-capabilities-before-mount, experimental-logging-sanitization,
    image-pull-progress-deadline, network-plugin, network-plugin-mtu, non-masquerade-cidr, really-crash-for-testing]
  "1.25": [experimental-kernel-memcg-notification]
  "1.26": [
    add-dir-header, alsologtostderr, log-backtrace-at, log-dir, log-file, log-file-max-size, logtostderr, one-output,
    skip-headers, skip-log-headers, stderrthreshold]
  "1.27": [container-runtime, master-service-namespace]
  "1.30": [azure-container-registry-config]
  "1.31": [iptables-drop-bit, iptables-masquerade-bit, keep-terminated-pod-volumes]
  "1.34": [cloud-config, register-schedulable]
  "1.35": [pod-infra-container-image]
