# SPDX-License-Identifier: GPL-2.0-only
#
# For "promtool test rules". Each case lists every alert that fires.
rule_files:
  - ../../../userspace/deploy/monitoring/alerts.yml
evaluation_interval: 30s

tests:
  - name: a reload is quiet, and an outage is not
    input_series:
      - {series: 'snowflake_health{instance="reloaded"}', values: 0 2 0 0}
      - {series: 'snowflake_health{instance="degraded"}', values: 1x3}
      - {series: 'snowflake_health{instance="out"}', values: 0 2 2 2}
    interval: 1m
    promql_expr_test:
      - {expr: &firing 'count by (alertname, instance, machine_id) (ALERTS{alertstate="firing"})', eval_time: 90s}
      - expr: *firing
        eval_time: 2m
        exp_samples:
          - {labels: '{alertname="SnowflakeNotIssuing", instance="out"}', value: 1}

  - name: a guard that fails has an alert, and one that is restarted has none
    input_series:
      - {series: 'snowflake_guard_failing{instance="restarted"}', values: 0 1 0 0}
      - {series: 'snowflake_guard_failing{instance="full"}', values: 0 1 1 1}
    interval: 1m
    promql_expr_test:
      - expr: *firing
        eval_time: 3m
        exp_samples:
          - {labels: '{alertname="SnowflakeGuardFailing", instance="full"}', value: 1}

  - name: each fault of the daemon has one alert, and a restart has none
    input_series:
      - {series: 'snowflake_daemon_up{instance="restarted"}', values: 1 0 0}
      - {series: 'snowflake_daemon_warning{instance="restarted"}', values: 0x2}
      - {series: 'snowflake_daemon_overdue_seconds{instance="restarted"}', values: 0x2}
      - {series: 'snowflake_daemon_up{instance="dead"}', values: 0x2}
      - {series: 'snowflake_daemon_warning{instance="dead"}', values: 1x2}
      - {series: 'snowflake_daemon_overdue_seconds{instance="dead"}', values: 0+60x2}
      - {series: 'snowflake_daemon_up{instance="stopped"}', values: 1x2}
      - {series: 'snowflake_daemon_warning{instance="stopped"}', values: 0x2}
      - {series: 'snowflake_daemon_overdue_seconds{instance="stopped"}', values: 0+60x2}
      - {series: 'snowflake_daemon_up{instance="failing"}', values: 1x2}
      - {series: 'snowflake_daemon_warning{instance="failing"}', values: 0 1 1}
      - {series: 'snowflake_daemon_overdue_seconds{instance="failing"}', values: 0+60x2}
    interval: 1m
    promql_expr_test:
      - expr: *firing
        eval_time: 2m
        exp_samples:
          - {labels: '{alertname="SnowflakeDaemonDown", instance="dead"}', value: 1}
          - {labels: '{alertname="SnowflakeDaemonDown", instance="stopped"}', value: 1}
          - {labels: '{alertname="SnowflakeRenewalsFailing", instance="failing"}', value: 1}

  - name: hosts with two epochs share a machine id, unless one cannot be translated
    input_series:
      - {series: 'snowflake_machine_id{job="x", instance="a"}', values: 7x5}
      - {series: 'snowflake_health{job="x", instance="a"}', values: 0x5}
      - &twitter_on_a
        series: >-
          snowflake_layout_info{job="x", instance="a", epoch_ms="1288834974657", tick_ms="1",
          time_bits="41", machine_bits="10", sequence_bits="12", machine_low="0"}
        values: 1x5
      - {series: 'snowflake_machine_id{job="x", instance="b"}', values: 7x5}
      - {series: 'snowflake_health{job="x", instance="b"}', values: 1x5}
      - &discord_on_b
        series: >-
          snowflake_layout_info{job="x", instance="b", epoch_ms="1420070400000", tick_ms="1",
          time_bits="42", machine_bits="10", sequence_bits="12", machine_low="0"}
        values: 1x5
      - {series: 'snowflake_machine_id{job="x", instance="c"}', values: 7x5}
      - {series: 'snowflake_health{job="x", instance="c"}', values: 0x5}
      - series: >-
          snowflake_layout_info{job="x", instance="c", epoch_ms="1409529600000", tick_ms="10",
          time_bits="39", machine_bits="16", sequence_bits="8", machine_low="1"}
        values: 1x5
    interval: 1m
    alert_rule_test:
      - alertname: SnowflakeMachineIdShared
        eval_time: 2m
        exp_alerts:
          - exp_labels: {severity: critical, machine_id: "7", tick_ms: "1", machine_bits: "10",
                         sequence_bits: "12", machine_low: "0"}
            exp_annotations:
              summary: 2 hosts issue ids with machine id 7
              runbook_url: file:///usr/share/doc/snowflake-tools/docs/operating/runbook.md#two-hosts-have-one-machine-id

  - name: one layout is no difference, and its shared machine id is one alert
    input_series:
      - {series: 'snowflake_machine_id{job="x", instance="a"}', values: 7x5}
      - {series: 'snowflake_health{job="x", instance="a"}', values: 0x5}
      - {series: 'snowflake_layout_info{job="x", instance="a", time_bits="41"}', values: 1x5}
      - {series: 'snowflake_machine_id{job="x", instance="b"}', values: 7x5}
      - {series: 'snowflake_health{job="x", instance="b"}', values: 0x5}
      - {series: 'snowflake_layout_info{job="x", instance="b", time_bits="41"}', values: 1x5}
      # The host c is scraped twice, and its machine id was that of a host that issues no ids.
      - {series: 'snowflake_machine_id{job="x", instance="c"}', values: 8x5}
      - {series: 'snowflake_health{job="x", instance="c"}', values: 0x5}
      - {series: 'snowflake_layout_info{job="x", instance="c", time_bits="40"}', values: 1x5}
      - {series: 'snowflake_machine_id{job="y", instance="c"}', values: 8x5}
      - {series: 'snowflake_health{job="y", instance="c"}', values: 0x5}
      - {series: 'snowflake_layout_info{job="y", instance="c", time_bits="40"}', values: 1x5}
      - {series: 'snowflake_machine_id{job="x", instance="former"}', values: 8x5}
      - {series: 'snowflake_health{job="x", instance="former"}', values: 2x5}
      - {series: 'snowflake_layout_info{job="x", instance="former", time_bits="41"}', values: 1x5}
    interval: 1m
    promql_expr_test:
      - expr: *firing
        eval_time: 5m
        exp_samples:
          - {labels: '{alertname="SnowflakeMachineIdShared", machine_id="7"}', value: 1}
          - {labels: '{alertname="SnowflakeNotIssuing", instance="former"}', value: 1}

  - name: ranges overlap whatever their counts, also with a host of 0.3.0, and neighbours do not
    input_series:
      - {series: 'snowflake_machine_id{instance="four"}', values: 8x2}
      - {series: 'snowflake_machine_range{instance="four", index="0"}', values: 8x2}
      - {series: 'snowflake_machine_range{instance="four", index="1"}', values: 9x2}
      - {series: 'snowflake_machine_range{instance="four", index="2"}', values: 10x2}
      - {series: 'snowflake_machine_range{instance="four", index="3"}', values: 11x2}
      - {series: 'snowflake_health{instance="four"}', values: 0x2}
      - {series: 'snowflake_layout_info{instance="four"}', values: 1x2}
      - {series: 'snowflake_machine_id{instance="two"}', values: 10x2}
      - {series: 'snowflake_machine_range{instance="two", index="0"}', values: 10x2}
      - {series: 'snowflake_machine_range{instance="two", index="1"}', values: 11x2}
      - {series: 'snowflake_health{instance="two"}', values: 0x2}
      - {series: 'snowflake_layout_info{instance="two"}', values: 1x2}
      - {series: 'snowflake_machine_id{instance="old"}', values: 9x2}
      - {series: 'snowflake_health{instance="old"}', values: 0x2}
      - {series: 'snowflake_layout_info{instance="old"}', values: 1x2}
      - {series: 'snowflake_machine_id{instance="next"}', values: 12x2}
      - {series: 'snowflake_machine_range{instance="next", index="0"}', values: 12x2}
      - {series: 'snowflake_health{instance="next"}', values: 0x2}
      - {series: 'snowflake_layout_info{instance="next"}', values: 1x2}
    interval: 1m
    promql_expr_test:
      - expr: *firing
        eval_time: 2m
        exp_samples:
          - {labels: '{alertname="SnowflakeMachineIdShared", machine_id="9"}', value: 1}
          - {labels: '{alertname="SnowflakeMachineIdShared", machine_id="10"}', value: 1}
          - {labels: '{alertname="SnowflakeMachineIdShared", machine_id="11"}', value: 1}

  - name: a host that was loaded without its epoch shows, however often it is scraped
    input_series:
      - *twitter_on_a
      - series: >-
          snowflake_layout_info{job="y", instance="a", epoch_ms="1288834974657", tick_ms="1",
          time_bits="41", machine_bits="10", sequence_bits="12", machine_low="0"}
        values: 1x5
      - *discord_on_b
      - series: >-
          snowflake_layout_info{job="x", instance="c", epoch_ms="1420070400000", tick_ms="1",
          time_bits="42", machine_bits="10", sequence_bits="12", machine_low="0"}
        values: 1x5
    interval: 1m
    alert_rule_test:
      - alertname: SnowflakeLayoutsDiffer
        eval_time: 5m
        exp_alerts:
          - exp_labels: {severity: warning, epoch_ms: "1420070400000", tick_ms: "1", machine_bits: "10",
                         sequence_bits: "12", machine_low: "0"}
            exp_annotations:
              summary: >-
                Layouts differ between hosts: 2 with epoch_ms=1420070400000
                tick_ms=1 machine_bits=10 sequence_bits=12 machine_low=0
              runbook_url: file:///usr/share/doc/snowflake-tools/docs/operating/runbook.md#hosts-have-different-layouts
          - exp_labels: {severity: warning, epoch_ms: "1288834974657", tick_ms: "1", machine_bits: "10",
                         sequence_bits: "12", machine_low: "0"}
            exp_annotations:
              summary: >-
                Layouts differ between hosts: 1 with epoch_ms=1288834974657
                tick_ms=1 machine_bits=10 sequence_bits=12 machine_low=0
              runbook_url: file:///usr/share/doc/snowflake-tools/docs/operating/runbook.md#hosts-have-different-layouts

  - name: a wrong clock is reported, and the lead after a crash is not
    input_series:
      - {series: 'snowflake_state{instance="right", state="holdover"}', values: 0x5}
      - {series: 'snowflake_state{instance="right", state="healthy"}', values: 1x5}
      - {series: 'snowflake_state{instance="jumped", state="holdover"}', values: 1x5}
      - {series: 'snowflake_clock_offset_seconds{instance="jumped"}', values: -200000x5}
      - {series: 'snowflake_clock_offset_seconds{instance="crashed"}', values: 300-7x5}
      - {series: 'snowflake_clock_offset_seconds{instance="set back"}', values: 3600-7x5}
    interval: 1m
    promql_expr_test:
      - expr: *firing
        eval_time: 5m
        exp_samples:
          - {labels: '{alertname="SnowflakeClockHoldover", instance="jumped"}', value: 1}
          - {labels: '{alertname="SnowflakeClockAhead", instance="set back"}', value: 1}

  - name: a host stays at its ceiling, unlike one with a burst or with more machine ids
    input_series:
      - {series: 'snowflake_ids_total{instance="full"}', values: 0+1500000x20}
      - {series: 'snowflake_ceiling_ids_per_second{instance="full"}', values: 25600x20}
      - {series: 'snowflake_ids_total{instance="burst"}', values: 0x12 0+1500000x7}
      - {series: 'snowflake_ceiling_ids_per_second{instance="burst"}', values: 25600x20}
      - {series: 'snowflake_ids_total{instance="range"}', values: 0+1500000x20}
      - {series: 'snowflake_ceiling_ids_per_second{instance="range"}', values: 409600x20}
    interval: 1m
    promql_expr_test:
      - expr: *firing
        eval_time: 20m
        exp_samples:
          - {labels: '{alertname="SnowflakeAtCeiling", instance="full"}', value: 1}

  - name: a layout's last 30 days
    input_series:
      - {series: 'snowflake_status_timestamp_seconds{instance="29 days"}', values: 1800000000+60x5}
      - {series: 'snowflake_layout_end_timestamp_seconds{instance="29 days"}', values: 1802505600x5}
      - {series: 'snowflake_status_timestamp_seconds{instance="31 days"}', values: 1800000000+60x5}
      - {series: 'snowflake_layout_end_timestamp_seconds{instance="31 days"}', values: 1802678400x5}
    interval: 1m
    promql_expr_test:
      - expr: *firing
        eval_time: 5m
        exp_samples:
          - {labels: '{alertname="SnowflakeLayoutEnding", instance="29 days"}', value: 1}

  - name: a file that is old or gone cannot pass for health
    input_series:
      - {series: 'snowflake_status_timestamp_seconds{instance="clock behind"}', values: -9000+60x8}
      - {series: 'snowflake_status_timestamp_seconds{instance="no timer"}', values: 0 60x7}
      - {series: 'snowflake_health{job="x", instance="well"}', values: 0x8}
      - {series: 'up{job="x", instance="well"}', values: 1x8}
      - {series: 'snowflake_health{job="x", instance="no file"}', values: 0 0 stale}
      - {series: 'up{job="x", instance="no file"}', values: 1x8}
      - {series: 'snowflake_health{job="x", instance="host down"}', values: 0 0 stale}
      - {series: 'up{job="x", instance="host down"}', values: 1 1 0x6}
      - {series: 'up{job="x", instance="never ours"}', values: 1x8}
    interval: 1m
    promql_expr_test:
      - {expr: *firing, eval_time: 3m}
      - expr: *firing
        eval_time: 8m
        exp_samples:
          - {labels: '{alertname="SnowflakeMetricsStale", instance="no timer"}', value: 1}
          - {labels: '{alertname="SnowflakeMetricsMissing", instance="no file"}', value: 1}
