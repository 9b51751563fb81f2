#set policy=backfill+topology
#set pools.p.count=4
#set workloads.a.arrival={every: 1m}
apiVersion: fakefleet/v1
kind: Scenario
spec:
  seed: 3
  until: 2d
  warmup: 60
  network: {oversubscription: 2, blockOversubscription: 3, transport: rdma}
  pools: [{name: p, preset: dgx-a100, nodesPerRack: 2, racksPerBlock: 2, maxPods: 10}]
  profiles: {own: {stepSeconds: 0.2, batchPerGpu: 32, gradientBytes: 1000000, networkGBps: 10, overlap: 2}}
  workloads:
  - {name: a, gpus: {1: 7, 16: 3}, count: 3, duration: {lognormal: {median: 20m, sigma: 1.5}}, profile: own}
  - {name: b, gpus: 8, arrival: {load: 0.8}, duration: {exponential: {mean: 1h}}, estimate: {factor: 3}}
  - {name: c, gpus: 4, arrival: {poisson: 3/h}, duration: {uniform: {min: 10, max: 2h}}, checkpoint: 5m, restartCost: 30}
  faults: {gpuMtbf: 100h, repair: 1h}
  expect: [{metric: pods_pending, min: 0, max: 9}, {pod: a-0, phase: Running}]
