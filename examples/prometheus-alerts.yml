# Alert rules for Prometheus. They assume that the replicas are scraped as the job "shiplock".
groups:
  - name: shiplock
    rules:
      - alert: ShiplockDown
        expr: absent(up{job="shiplock"} == 1)
        for: 1m
        labels: { severity: page }
        annotations:
          summary: No replica answers. No deploy can start, and running ones stop before their lease ends.

      - alert: ShiplockStoreUnavailable
        expr: shiplock_store_up == 0
        for: 1m
        labels: { severity: page }
        annotations:
          summary: '{{ $labels.instance }} cannot reach its store, and answers 503.'

      - alert: ShiplockServerErrors
        expr: sum by (code) (increase(shiplock_http_problems_total{code=~"internal_error|store_unavailable"}[5m])) > 0
        for: 10m
        labels: { severity: page }
        annotations:
          summary: 'Requests keep ending in {{ $labels.code }}. The log has the cause.'

      - alert: ShiplockViewsBehind
        expr: shiplock_projection_lag_seconds > 5
        for: 2m
        labels: { severity: page }
        annotations:
          summary: 'The views on {{ $labels.instance }} are behind, which delays reads, abandonment and dispatch.'

      - alert: ShiplockProjectQuarantined
        expr: max(shiplock_quarantined_streams) > 0
        labels: { severity: page }
        annotations:
          summary: A project cannot be read, and its claims are not dispatched. The log names it. Run "shiplock rebuild".

      - alert: ShiplockSlowHeartbeats
        expr: histogram_quantile(0.99, sum by (le) (rate(shiplock_http_request_duration_seconds_bucket{route="heartbeat"}[5m]))) > 1
        for: 10m
        labels: { severity: ticket }
        annotations:
          summary: One heartbeat in a hundred takes over a second.

      - alert: ShiplockDeploymentsAbandoned
        expr: sum by (reason) (increase(shiplock_abandonments_total{reason!="forced"}[15m])) > 0
        labels: { severity: ticket }
        annotations:
          summary: 'Deployments were abandoned ({{ $labels.reason }}). See "shiplock deployments --status abandoned".'

      - alert: ShiplockQueueNearlyFull
        expr: max(shiplock_longest_queue) >= 80
        for: 5m
        labels: { severity: ticket }
        annotations:
          summary: 'One environment has {{ $value }} waiters, and the limit is 100.'

      - alert: ShiplockDeliveriesFailing
        # After a 410 or a long Retry-After, attempts are an hour apart, which the counters alone would miss.
        expr: |
          (
            sum by (receiver) (increase(shiplock_delivery_failures_total[10m])) > 0
            or max by (receiver) (shiplock_webhook_failing) == 1
          )
          unless sum by (receiver) (increase(shiplock_deliveries_total[10m])) > 0
        for: 15m
        labels: { severity: ticket }
        annotations:
          summary: '{{ $labels.receiver }} accepts nothing. The log has the cause.'

      - alert: ShiplockWebhooksDropped
        expr: sum by (receiver) (increase(shiplock_deliveries_dropped_total[1h])) > 0
        labels: { severity: ticket }
        annotations:
          summary: 'Webhooks for {{ $labels.receiver }} were given up after 72 hours.'

      - alert: ShiplockLostHistory
        expr: time() - max(shiplock_last_recovery_timestamp_seconds) < 1800
        labels: { severity: page }
        annotations:
          summary: 'The store may have lost history. Deploys pause, and what is live must be checked.'
