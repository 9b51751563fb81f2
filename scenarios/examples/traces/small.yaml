# Replays small.csv on 64 GPUs
#
# The trace is synthetic: 200 jobs of 1 to 32 GPUs, one every ten minutes on average, with lognormal durations. Their
# estimates are padded by up to 2.5 times and rounded up to a quarter of an hour. Times are in seconds. Compare the waits:
#
#   fakefleet run small.yaml
#   fakefleet run small.yaml --policy fifo+binpack
apiVersion: fakefleet/v1
kind: Scenario
metadata: {name: small-trace}
spec:
  policy: backfill+binpack
  pools:
  - {name: gpu, count: 8, preset: dgx-a100}
  workloads:
  - trace: small.csv
  expect:
  - {metric: jobs_completed, equals: 200}
