# SPDX-License-Identifier: MIT
#
# Prometheus rules for the output of "snowflake status --prometheus".
groups:
  - name: snowflake
    rules:
      - alert: SnowflakeNotIssuing
        expr: snowflake_health == 2
        for: 1m
        labels:
          severity: critical
        annotations:
          summary: "{{ $labels.instance }} issues no ids"
          runbook_url: file:///usr/share/doc/snowflake-tools/docs/operating/runbook.md#states-of-the-module

      # The next two leave about three minutes of a default window.
      - alert: SnowflakeDaemonDown
        expr: >-
          snowflake_daemon_overdue_seconds > 0
          unless (snowflake_daemon_warning == 1 and snowflake_daemon_up == 1)
        for: 30s
        labels:
          severity: critical
        annotations:
          summary: "snowflaked is dead or stopped on {{ $labels.instance }}, and ids will end"
          runbook_url: file:///usr/share/doc/snowflake-tools/docs/operating/runbook.md#the-daemon-does-not-run

      - alert: SnowflakeRenewalsFailing
        expr: snowflake_daemon_warning == 1 and snowflake_daemon_up == 1
        for: 1m
        labels:
          severity: critical
        annotations:
          summary: "snowflaked cannot renew the grant on {{ $labels.instance }}, and ids will end"
          runbook_url: file:///usr/share/doc/snowflake-tools/docs/operating/runbook.md#the-daemon-runs-and-warns

      - alert: SnowflakeGuardFailing
        expr: snowflake_guard_failing == 1
        for: 2m
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.instance }} cannot save its mark, so a reboot could repeat ids"
          runbook_url: file:///usr/share/doc/snowflake-tools/docs/operating/runbook.md#the-host-is-not-guarded

      # Ids are translated between layouts that differ only in their epoch, so hosts with such
      # layouts can write to one table. A host before 0.4.0 reports no range.
      - alert: SnowflakeMachineIdShared
        expr: >-
          count_values by (tick_ms, machine_bits, sequence_bits, machine_low) ("machine_id",
            max by (instance, index, tick_ms, machine_bits, sequence_bits, machine_low) (
              (
                (snowflake_machine_range or on (job, instance) snowflake_machine_id)
                and on (job, instance) snowflake_health < 2
              )
              * on (job, instance) group_left (tick_ms, machine_bits, sequence_bits, machine_low)
              snowflake_layout_info
            )
          ) > 1
        for: 2m
        labels:
          severity: critical
        annotations:
          summary: "{{ $value }} hosts issue ids with machine id {{ $labels.machine_id }}"
          runbook_url: file:///usr/share/doc/snowflake-tools/docs/operating/runbook.md#two-hosts-have-one-machine-id

      # One alert for each layout, with the number of hosts that have it.
      - alert: SnowflakeLayoutsDiffer
        expr: >-
          count by (epoch_ms, tick_ms, machine_bits, sequence_bits, machine_low) (
            max by (instance, epoch_ms, tick_ms, machine_bits, sequence_bits, machine_low) (
              snowflake_layout_info
            )
          )
          and on ()
          count by () (
            max by (epoch_ms, tick_ms, machine_bits, sequence_bits, machine_low) (
              snowflake_layout_info
            )
          ) > 1
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: >-
            Layouts differ between hosts: {{ $value }} with epoch_ms={{ $labels.epoch_ms }}
            tick_ms={{ $labels.tick_ms }} machine_bits={{ $labels.machine_bits }}
            sequence_bits={{ $labels.sequence_bits }} machine_low={{ $labels.machine_low }}
          runbook_url: file:///usr/share/doc/snowflake-tools/docs/operating/runbook.md#hosts-have-different-layouts

      - alert: SnowflakeClockHoldover
        expr: snowflake_state{state="holdover"} == 1
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: "The wall clock of {{ $labels.instance }} jumped forward, and ids did not follow"
          runbook_url: file:///usr/share/doc/snowflake-tools/docs/operating/runbook.md#states-of-the-module

      # A crash leaves a lead of up to a window, 5 minutes, which drains in 40.
      - alert: SnowflakeClockAhead
        expr: snowflake_clock_offset_seconds > 300
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: "Ids of {{ $labels.instance }} are {{ $value | humanizeDuration }} ahead of its clock"
          runbook_url: file:///usr/share/doc/snowflake-tools/docs/operating/runbook.md#states-of-the-module

      # Callers that wait for one id at a time leave part of the ceiling unused.
      - alert: SnowflakeAtCeiling
        expr: rate(snowflake_ids_total[5m]) / snowflake_ceiling_ids_per_second > 0.7
        for: 10m
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.instance }} issues {{ $value | humanizePercentage }} of the ids that it can"
          runbook_url: file:///usr/share/doc/snowflake-tools/docs/operating/runbook.md#the-host-is-at-its-ceiling

      - alert: SnowflakeLayoutEnding
        expr: >-
          snowflake_layout_end_timestamp_seconds - snowflake_status_timestamp_seconds
          < 30 * 24 * 3600
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: "The layout of {{ $labels.instance }} ends in {{ $value | humanizeDuration }}"
          runbook_url: file:///usr/share/doc/snowflake-tools/docs/operating/runbook.md#the-layout-is-about-to-end

      # This compares no clocks, since a wrong clock is among the faults to be found.
      - alert: SnowflakeMetricsStale
        expr: changes(snowflake_status_timestamp_seconds[3m]) == 0
        for: 3m
        labels:
          severity: warning
        annotations:
          summary: "The metrics of {{ $labels.instance }} have stopped changing"
          runbook_url: file:///usr/share/doc/snowflake-tools/docs/operating/runbook.md#the-metrics-are-stale-or-missing

      - alert: SnowflakeMetricsMissing
        expr: >-
          (max_over_time(snowflake_health[1d]) unless snowflake_health)
          and on (job, instance) up == 1
        for: 3m
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.instance }} has stopped reporting on /dev/snowflake"
          runbook_url: file:///usr/share/doc/snowflake-tools/docs/operating/runbook.md#the-metrics-are-stale-or-missing
