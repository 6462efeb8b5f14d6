-- SPDX-License-Identifier: GPL-2.0-only

wrk.method = "POST"

function done(summary, latency)
  for kind, count in pairs(summary.errors) do
    if count > 0 then
      io.stderr:write(string.format("wrk: %d errors of the kind '%s'\n", count, kind))
      os.exit(1)
    end
  end
  print(string.format("figures %d %d", summary.requests / summary.duration * 1e6, latency:percentile(99)))
end
