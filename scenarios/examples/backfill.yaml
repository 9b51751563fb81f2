# A large job waits for four nodes, and backfill fills the gap without delaying it
#
# `running` has two of the four nodes until 4h. `large` needs all four, so 4h is reserved for it. Behind it, the `short`
# jobs will be over by then and may pass. `long` fits now too, but would still be there at 4h, so it waits.
#
#   fakefleet run FILE                                        large starts at 4h, and the short jobs are done by 3h
#   fakefleet run FILE --set expect= --policy fifo            large starts at 4h, but nobody passes: 16 GPUs stand idle
#   fakefleet run FILE --set expect= --policy first-fit       everybody passes, and long keeps large waiting until 6h
#   fakefleet run FILE --set expect= --set workloads.short.estimate=5h      padded estimates: no better than fifo
#   sqlite3 -box fakefleet.db 'select run_id, workload, max(started_s) / 3600 as last_start_h from jobs group by 1, 2'
apiVersion: fakefleet/v1
kind: Scenario
metadata: {name: backfill}
spec:
  policy: backfill+binpack
  controlPlane: ideal             # No API delays, so that the times are round.
  pools:
  - {name: gpu, count: 4, preset: dgx-a100}
  workloads:                      # All are submitted at once, in this order. An estimate defaults to the duration.
  - {name: running, gpus: 16, count: 1, duration: 4h}
  - {name: large, gpus: 32, count: 1, duration: 2h}
  - {name: long, gpus: 8, count: 1, duration: 6h}
  - {name: short, gpus: 4, count: 12, duration: 1h, estimate: 90m}      # The third round starts at 2h: due by 3h30m.
  expect:
  - {metric: jobs_completed, equals: 15}
  - {metric: makespan_s, equals: 43200}           # large from 4h, and long from 6h to 12h.
  - {metric: gpu_hours_policy, max: 8}            # Only from 3h to 4h does long wait beside room that would hold it.
