# A week of small and large jobs that arrive at fixed rates, to size a pool for
#
# The rates ask for about 190 GPUs, or 24 nodes, on average. Jobs come in bursts and the large ones need whole nodes, so
# short waits take more than that. Since demand is a rate and not a load, it stays the same when the pool changes:
#
#   fakefleet capacity FILE --vary pools.train.count=8..128 --target 'wait_p95_s<=1h'
#   fakefleet scale FILE --vary pools.train.count=24,28,32,48,64
apiVersion: fakefleet/v1
kind: Scenario
metadata: {name: steady-demand}
spec:
  until: 8d
  warmup: 1d                      # The cluster starts empty, so the first day is left out of the figures.
  policy: gang+binpack
  pools:
  - {name: train, count: 32, preset: dgx-h100}
  workloads:
  - name: small
    gpus: {1: 70, 2: 15, 4: 15}   # Sizes and their weights.
    arrival: {poisson: 20/h}
    duration: {lognormal: {median: 1h, sigma: 1}}
  - name: large
    gpus: {8: 60, 16: 25, 32: 15}
    arrival: {poisson: 2/h}
    duration: {lognormal: {median: 4h, sigma: 0.7}}
  expect:
  - {metric: offered_load, min: 0.6, max: 0.9}
  - {metric: wait_p95_s, max: 3600}
