# Cases for `promtool test rules`. In a series, `1+2x3` stands for 1 3 5 7.
rule_files: [../../examples/prometheus-alerts.yml]
evaluation_interval: 1m

tests:
  - name: one replica is down, and then both
    interval: 1m
    input_series:
      - { series: 'up{job="shiplock",instance="a"}', values: 0x10 }
      - { series: 'up{job="shiplock",instance="b"}', values: 1x4 0x5 }
    alert_rule_test:
      - { eval_time: 4m, alertname: ShiplockDown }
      - eval_time: 7m
        alertname: ShiplockDown
        exp_alerts:
          - exp_labels: { severity: page }
            exp_annotations:
              summary: 'No replica answers. No deploy can start, and running ones stop before their lease ends.'

  - name: a replica loses its store for a moment, and then for good
    interval: 1m
    input_series:
      - { series: 'shiplock_store_up{instance="a"}', values: 1 0 1 1 0x5 }
    alert_rule_test:
      - { eval_time: 1m, alertname: ShiplockStoreUnavailable }
      - { eval_time: 3m, alertname: ShiplockStoreUnavailable }
      - eval_time: 6m
        alertname: ShiplockStoreUnavailable
        exp_alerts:
          - exp_labels: { severity: page, instance: a }
            exp_annotations:
              summary: 'a cannot reach its store, and answers 503.'

  - name: server errors go on, beside refusals that are normal
    interval: 1m
    input_series:
      - { series: 'shiplock_http_problems_total{code="internal_error"}', values: 0+1x20 }
      - { series: 'shiplock_http_problems_total{code="store_unavailable"}', values: 0 1x20 }
      - { series: 'shiplock_http_problems_total{code="publish_in_progress"}', values: 0+9x20 }
    alert_rule_test:
      - { eval_time: 9m, alertname: ShiplockServerErrors }
      - eval_time: 12m
        alertname: ShiplockServerErrors
        exp_alerts:
          - exp_labels: { severity: page, code: internal_error }
            exp_annotations:
              summary: 'Requests keep ending in internal_error. The log has the cause.'

  - name: the views fall behind
    interval: 1m
    input_series:
      - { series: 'shiplock_projection_lag_seconds{instance="a"}', values: 1x4 9x5 }
    alert_rule_test:
      - { eval_time: 6m, alertname: ShiplockViewsBehind }
      - eval_time: 8m
        alertname: ShiplockViewsBehind
        exp_alerts:
          - exp_labels: { severity: page, instance: a }
            exp_annotations:
              summary: 'The views on a are behind, which delays reads, abandonment and dispatch.'

  - name: a project is quarantined
    interval: 1m
    input_series:
      - { series: 'shiplock_quarantined_streams', values: 0 0 1 }
    alert_rule_test:
      - { eval_time: 1m, alertname: ShiplockProjectQuarantined }
      - eval_time: 2m
        alertname: ShiplockProjectQuarantined
        exp_alerts:
          - exp_labels: { severity: page }
            exp_annotations:
              summary: 'A project cannot be read, and its claims are not dispatched. The log names it. Run "shiplock rebuild".'

  - name: publishes are slow, and later heartbeats too
    interval: 1m
    input_series:
      - { series: 'shiplock_http_request_duration_seconds_bucket{route="publish",le="1"}', values: 0x40 }
      - { series: 'shiplock_http_request_duration_seconds_bucket{route="publish",le="5"}', values: 0+100x40 }
      - {
          series: 'shiplock_http_request_duration_seconds_bucket{route="publish",le="+Inf"}',
          values: 0+100x40,
        }
      - {
          series: 'shiplock_http_request_duration_seconds_bucket{route="heartbeat",le="1"}',
          values: 0+100x20 2090+90x19,
        }
      - {
          series: 'shiplock_http_request_duration_seconds_bucket{route="heartbeat",le="5"}',
          values: 0+100x40,
        }
      - {
          series: 'shiplock_http_request_duration_seconds_bucket{route="heartbeat",le="+Inf"}',
          values: 0+100x40,
        }
    alert_rule_test:
      - { eval_time: 20m, alertname: ShiplockSlowHeartbeats }
      - eval_time: 35m
        alertname: ShiplockSlowHeartbeats
        exp_alerts:
          - exp_labels: { severity: ticket }
            exp_annotations:
              summary: 'One heartbeat in a hundred takes over a second.'

  - name: a deployment is force-released, and later one goes silent
    interval: 1m
    input_series:
      - { series: 'shiplock_abandonments_total{reason="forced"}', values: 0 1x30 }
      - { series: 'shiplock_abandonments_total{reason="silent"}', values: 0x4 1x25 }
    alert_rule_test:
      - { eval_time: 3m, alertname: ShiplockDeploymentsAbandoned }
      - eval_time: 6m
        alertname: ShiplockDeploymentsAbandoned
        exp_alerts:
          - exp_labels: { severity: ticket, reason: silent }
            exp_annotations:
              summary: 'Deployments were abandoned (silent). See "shiplock deployments --status abandoned".'
      - { eval_time: 25m, alertname: ShiplockDeploymentsAbandoned }

  - name: a queue fills
    interval: 1m
    input_series:
      - { series: 'shiplock_longest_queue', values: 79x9 85x10 }
    alert_rule_test:
      - { eval_time: 12m, alertname: ShiplockQueueNearlyFull }
      - eval_time: 16m
        alertname: ShiplockQueueNearlyFull
        exp_alerts:
          - exp_labels: { severity: ticket }
            exp_annotations:
              summary: 'One environment has 85 waiters, and the limit is 100.'

  - name: a URL answers 410, is asked once an hour, and comes back
    interval: 1m
    input_series:
      - { series: 'shiplock_deliveries_total{receiver="webhook-1"}', values: 7x124 8x10 }
      - { series: 'shiplock_delivery_failures_total{receiver="webhook-1"}', values: 0x4 1x59 2x70 }
      - { series: 'shiplock_webhook_failing{receiver="webhook-1"}', values: 0x4 1x119 0x10 }
    alert_rule_test:
      - { eval_time: 15m, alertname: ShiplockDeliveriesFailing }
      - eval_time: 21m
        alertname: ShiplockDeliveriesFailing
        exp_alerts:
          - exp_labels: { severity: ticket, receiver: webhook-1 }
            exp_annotations:
              summary: 'webhook-1 accepts nothing. The log has the cause.'
      - eval_time: 60m
        alertname: ShiplockDeliveriesFailing
        exp_alerts:
          - exp_labels: { severity: ticket, receiver: webhook-1 }
            exp_annotations:
              summary: 'webhook-1 accepts nothing. The log has the cause.'
      - { eval_time: 126m, alertname: ShiplockDeliveriesFailing }

  - name: an orchestrator fails every attempt
    interval: 1m
    input_series:
      - { series: 'shiplock_deliveries_total{receiver="orchestrator"}', values: 7x30 }
      - { series: 'shiplock_delivery_failures_total{receiver="orchestrator"}', values: 0+2x30 }
    alert_rule_test:
      - { eval_time: 10m, alertname: ShiplockDeliveriesFailing }
      - eval_time: 17m
        alertname: ShiplockDeliveriesFailing
        exp_alerts:
          - exp_labels: { severity: ticket, receiver: orchestrator }
            exp_annotations:
              summary: 'orchestrator accepts nothing. The log has the cause.'

  - name: a receiver fails once, or takes some messages and refuses others
    interval: 1m
    input_series:
      - { series: 'shiplock_deliveries_total{receiver="webhook-1"}', values: 0 0 1x30 }
      - { series: 'shiplock_delivery_failures_total{receiver="webhook-1"}', values: 0 1x30 }
      - { series: 'shiplock_webhook_failing{receiver="webhook-1"}', values: 0 1 0x30 }
      - { series: 'shiplock_deliveries_total{receiver="webhook-2"}', values: 0+1x30 }
      - { series: 'shiplock_delivery_failures_total{receiver="webhook-2"}', values: 0+1x30 }
      - { series: 'shiplock_webhook_failing{receiver="webhook-2"}', values: 1x30 }
    alert_rule_test:
      - { eval_time: 17m, alertname: ShiplockDeliveriesFailing }
      - { eval_time: 30m, alertname: ShiplockDeliveriesFailing }

  - name: a webhook is given up
    interval: 1m
    input_series:
      - { series: 'shiplock_deliveries_dropped_total{receiver="webhook-1"}', values: 0x4 1x70 }
    alert_rule_test:
      - { eval_time: 4m, alertname: ShiplockWebhooksDropped }
      - eval_time: 6m
        alertname: ShiplockWebhooksDropped
        exp_alerts:
          - exp_labels: { severity: ticket, receiver: webhook-1 }
            exp_annotations:
              summary: 'Webhooks for webhook-1 were given up after 72 hours.'
      - { eval_time: 70m, alertname: ShiplockWebhooksDropped }

  - name: a recovery happens at minute 60
    interval: 1m
    input_series:
      - { series: 'shiplock_last_recovery_timestamp_seconds', values: 0x59 3600x40 }
    alert_rule_test:
      - { eval_time: 59m, alertname: ShiplockLostHistory }
      - eval_time: 61m
        alertname: ShiplockLostHistory
        exp_alerts:
          - exp_labels: { severity: page }
            exp_annotations:
              summary: 'The store may have lost history. Deploys pause, and what is live must be checked.'
      - { eval_time: 91m, alertname: ShiplockLostHistory }
