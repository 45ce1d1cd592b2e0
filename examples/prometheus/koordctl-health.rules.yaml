# Alert rules for the file of `koordctl health -o prometheus`, and for the device plugin's /metrics. Name this file under
# rule_files, or put its groups in a PrometheusRule. The times suit a sweep every five minutes or more often.
groups:
- name: koordctl-health
  rules:
  - alert: KoordctlNodeUnfit
    expr: |
      koordctl_health_check_status{status="critical", check!="kernelLog"} == 1
        and ignoring (status) koordctl_health_check_closes_node == 1
        unless ignoring (status) koordctl_health_check_silence_end_timestamp_seconds > time()
    # Longer than one sweep, so that a second has to agree.
    for: 6m
    labels: {severity: critical}
    annotations:
      summary: "{{ $labels.instance }} is unfit for new pods: {{ $labels.check }} is critical."
      description: Run `koordctl health` on the node to see the cause.

  # A logged fault needs no confirming, and the next sweep may no longer show it.
  - alert: KoordctlKernelFault
    expr: |
      koordctl_health_check_status{status="critical", check="kernelLog"} == 1
        and ignoring (status) koordctl_health_check_closes_node == 1
        unless ignoring (status) koordctl_health_check_silence_end_timestamp_seconds > time()
    labels: {severity: critical}
    annotations:
      summary: "The kernel of {{ $labels.instance }} has logged a fault that makes it unfit for new pods."
      description: Run `koordctl health history` on the node, with the job's --state, to see the message.

  - alert: KoordctlCheckCritical
    expr: |
      koordctl_health_check_status{status="critical"} == 1
        and ignoring (status) koordctl_health_check_closes_node == 0
        unless ignoring (status) koordctl_health_check_silence_end_timestamp_seconds > time()
    for: 15m
    labels: {severity: warning}
    annotations:
      summary: "{{ $labels.check }} is critical on {{ $labels.instance }}, which keeps no pods away."

  - alert: KoordctlCheckUnknown
    expr: |
      koordctl_health_check_status{status="unknown"} == 1
        unless ignoring (status) koordctl_health_check_silence_end_timestamp_seconds > time()
    for: 15m
    labels: {severity: warning}
    annotations:
      summary: "{{ $labels.check }} cannot look at {{ $labels.instance }}, so a fault could go unseen."

  # Any problem counts, so that a check which swings between two statuses does not start its wait anew each time.
  - alert: KoordctlCheckNotPassing
    expr: |
      max without (status) (koordctl_health_check_status{status=~"warning|unknown|critical"}) == 1
        unless koordctl_health_check_silence_end_timestamp_seconds > time()
    for: 1h
    labels: {severity: info}
    annotations:
      summary: "{{ $labels.check }} has not passed on {{ $labels.instance }} for an hour."

  # node_exporter serves an old file for ever, and a full disk is one reason for a file to stay old.
  - alert: KoordctlHealthStale
    expr: time() - koordctl_health_last_run_timestamp_seconds > 15 * 60
    for: 1m
    labels: {severity: critical}
    annotations:
      summary: "The last health report of {{ $labels.instance }} is more than 15 minutes old."

  # A node that has gone altogether is left to your alert on `up`.
  - alert: KoordctlHealthMissing
    expr: |
      max_over_time(koordctl_health_last_run_timestamp_seconds[1d])
        unless koordctl_health_last_run_timestamp_seconds
        and on (job, instance) up == 1
    for: 15m
    labels: {severity: warning}
    annotations:
      summary: "{{ $labels.instance }} is up, but no longer has a health report."
