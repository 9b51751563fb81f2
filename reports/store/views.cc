
#include <fmt/format.h>

#include <string>
#include <string_view>

#include "reports/store/pod_blocks.h"
#include "reports/store/schema.h"

namespace fakefleet {
namespace {

// Throughout, `r` is the run and `t` the row that the view is about. CROSS JOIN keeps SQLite to the order written.
// NOT INDEXED keeps it to the range of keys: given `WHERE name = ...`, it would rather index that column, and then read
// the matching rows of all runs for each run, or of all devices for each pod.
//
// SQLite merges a simple view into the query that uses it, and then joins two views on their computed names by trying
// every pair. It does not merge a view that ends in an empty SELECT without FROM, and so indexes its rows instead.
// It has no built-in way to count to N either, so `nodes` walks a JSON array of N zeros.
constexpr std::string_view kViews = R"sql(
CREATE VIEW runs AS
SELECT id AS run_id, scenario, policy, seed, parameters, input_digest, version, wall_s,
  coalesce(format, 1) AS format FROM _runs;

CREATE VIEW sweeps AS
SELECT r.id AS run_id, s.sweep, s.kind, s.arm,
  (SELECT json_group_object(t.path, t.value) FROM _sweep_points t NOT INDEXED WHERE {in_run}) AS point
FROM _runs r CROSS JOIN _sweeps s ON s.id = {base};

CREATE VIEW metrics AS
SELECT r.id AS run_id, t.name, t.value FROM _runs r CROSS JOIN _metrics t NOT INDEXED ON {in_run}
WHERE t.resource IS NULL;

CREATE VIEW resource_metrics AS
SELECT r.id AS run_id, t.resource, t.name, t.value FROM _runs r CROSS JOIN _metrics t NOT INDEXED ON {in_run}
WHERE t.resource NOT NULL AND t.name NOT NULL
UNION ALL
SELECT r.id, t.resource, m.name, m.value FROM _runs r CROSS JOIN _metrics t NOT INDEXED ON {in_run} AND t.name IS NULL
CROSS JOIN _metrics m NOT INDEXED ON m.id >= {base} AND m.id < t.id
WHERE m.value NOT NULL AND (m.name GLOB 'gpu*' OR m.name GLOB '*_load');

CREATE VIEW gpu_hours AS
SELECT run_id, resource, substr(name, length('gpu_hours_') + 1) AS account, value AS hours FROM resource_metrics
WHERE name GLOB 'gpu_hours_*' AND name != 'gpu_hours_total';

CREATE VIEW warnings AS
SELECT r.id AS run_id, t.message FROM _runs r CROSS JOIN _warnings t NOT INDEXED ON {in_run};

CREATE VIEW api_requests AS
SELECT r.id AS run_id, t.component, t.requests, t.setting, t.value, t.pods_held, t.held_s, t.longest_held_s
FROM _runs r CROSS JOIN _components t NOT INDEXED ON {in_run};

CREATE VIEW events AS
SELECT r.id AS run_id, t.time / 1e6 AS time_s, t.object, t.reason, t.message
FROM _runs r CROSS JOIN _events t NOT INDEXED ON {in_run};

CREATE VIEW samples AS
SELECT r.id AS run_id, t.time / 1e6 AS time_s, t.name, t.value FROM _runs r CROSS JOIN _samples t NOT INDEXED ON {in_run};

CREATE VIEW nodes AS
SELECT r.id AS run_id, CASE WHEN t.numbered THEN t.name || '-' || n.key ELSE t.name END AS name,
  CASE WHEN t.numbered THEN t.name END AS pool, t.gpus
FROM _runs r CROSS JOIN _node_series t NOT INDEXED ON {in_run}
CROSS JOIN json_each('[' || substr(replace(hex(zeroblob(t.count)), '00', ',0'), 2) || ']') n
UNION ALL SELECT 0, '', '', 0 WHERE 0;

CREATE VIEW pods AS
SELECT r.id AS run_id, j.namespace, {pod_name} AS name, {job_name} AS job, {node_name} AS node, {phase} AS phase,
  m.reason, m.message, t.submitted / 1e6 AS submitted_s, t.bound / 1e6 AS bound_s, t.finished / 1e6 AS finished_s
FROM _runs r CROSS JOIN _pods t ON {in_run} {with_series}
LEFT JOIN _messages m ON m.id = {base} + t.message
UNION ALL SELECT 0, '', '', '', '', '', '', '', 0, 0, 0 WHERE 0;

CREATE VIEW allocations AS
SELECT r.id AS run_id, j.namespace, {pod_name} AS pod, {node_name} AS node, d.resource, d.device, d.card,
  t.bound / 1e6 AS start_s, t.finished / 1e6 AS end_s
FROM _runs r CROSS JOIN _pods t ON {in_run} {with_series}
CROSS JOIN _device_sets s ON s.id = {base} + t.devices
CROSS JOIN _devices d NOT INDEXED ON d.id >= {base} + s.first AND d.id < {base} + s.first + s.count;

CREATE VIEW jobs AS
SELECT r.id AS run_id, j.namespace, {job_name} AS name, j.kind, j.queue, j.gpus, nullif(t.nodes, 0) AS nodes,
  nullif(t.racks, 0) AS racks, {phase} AS state, t.submitted / 1e6 AS submitted_s, t.started / 1e6 AS started_s,
  t.finished / 1e6 AS finished_s, t.restarts, t.throughput, t.slowdown, j.workload,
  CASE WHEN r.format NOT NULL THEN t.wait / 1e6 WHEN t.started IS NULL THEN {first_job_wait} END AS wait_s,
  t.submitted < r.warmup AS in_warmup
FROM _runs r CROSS JOIN _jobs t NOT INDEXED ON {in_run}
CROSS JOIN _job_series j ON j.id = {base} + t.series
UNION ALL
SELECT r.id, j.namespace, {job_name}, j.kind, j.queue, j.gpus, nullif(t.bound NOT NULL, 0),
  nullif(t.bound NOT NULL, 0), {phase}, t.submitted / 1e6, t.bound / 1e6, t.finished / 1e6, 0, NULL, NULL, j.workload,
  CASE WHEN r.format NOT NULL THEN t.wait / 1e6 ELSE {first_pod_wait} END, t.submitted < r.warmup
FROM _runs r CROSS JOIN _pods t ON {in_run} {with_series}
WHERE t.whole_job
UNION ALL SELECT 0, '', '', '', '', 0, 0, 0, '', 0, 0, 0, 0, 0, 0, '', 0, 0 WHERE 0;
)sql";

std::string Views() {
  using fmt::literals::operator""_a;
  const std::string base = fmt::format("(r.id << {})", kKeyBits);
  const std::string in_run = fmt::format("t.id >= {} AND t.id < ((r.id + 1) << {})", base, kKeyBits);
  const std::string with_series = fmt::format(
      "\nCROSS JOIN _pod_series p ON p.id = {0} + t.series\nCROSS JOIN _job_series j ON j.id = {0} + p.job_series",
      base);
  const std::string job_name = fmt::format(
      "CASE WHEN j.numbered THEN coalesce((SELECT o.name FROM _job_names o WHERE o.id >> {} = +r.id "
      "AND o.series = j.id - {} AND o.copy = +t.copy), j.name || '-' || t.copy) ELSE j.name END",
      kKeyBits, base);
  const std::string pod_name = fmt::format(
      "coalesce(p.own_name, {} || p.suffix || CASE WHEN p.has_index THEN '-' || t.replica ELSE '' END)", job_name);
  // A series of nodes is keyed by its first, so one seek finds the series that holds a node.
  const std::string node_name = fmt::format(
      "(SELECT CASE WHEN n.numbered THEN n.name || '-' || (t.node - n.first) ELSE n.name END FROM _node_series n "
      "WHERE n.id <= {} + t.node ORDER BY n.id DESC LIMIT 1)",
      base);
  const std::string phase =
      "CASE t.phase WHEN 0 THEN 'Pending' WHEN 1 THEN 'Running' WHEN 2 THEN 'Succeeded' ELSE 'Failed' END";
  // Format 1 kept only a job's first start. That gives the wait of a job that never started and of a lone pod, unless
  // it may have been placed, or have ended, before the run. Any other job may have queued again.
  const auto first_wait = [&](std::string_view started) {
    return fmt::format(
        "CASE WHEN j.kind = 'DaemonSet' OR (j.workload IS NULL AND coalesce({0}, t.finished) = t.submitted) THEN NULL "
        "ELSE (coalesce({0}, t.finished, (SELECT round(t.value * 1e6) FROM _metrics t NOT INDEXED WHERE {1} "
        "AND t.name = 'simulated_s')) - t.submitted) / 1e6 END",
        started, in_run);
  };
  return fmt::format(kViews, "base"_a = base, "in_run"_a = in_run, "with_series"_a = with_series,
                     "job_name"_a = job_name, "pod_name"_a = pod_name, "node_name"_a = node_name, "phase"_a = phase,
                     "first_job_wait"_a = first_wait("t.started"), "first_pod_wait"_a = first_wait("t.bound"));
}

}  // namespace

void ReplaceViews(sqlite::Connection& database) {
  constexpr std::string_view kStart = "CREATE VIEW ";
  const std::string sql = PodsView() + Views();
  for (std::size_t start = sql.find(kStart); start != std::string::npos; start = sql.find(kStart, start)) {
    start += kStart.size();
    database.Execute(("DROP VIEW IF EXISTS " + sql.substr(start, sql.find(' ', start) - start)).c_str());
  }
  database.Execute(sql.c_str());
}

}  // namespace fakefleet
