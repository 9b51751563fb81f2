#set policy=las-gpu+binpack
apiVersion: fakefleet/v1
kind: Scenario
spec:
  pools: [{name: p, count: 2, nodesPerRack: 1, nvidia: {product: NVIDIA-A100-SXM4-40GB, count: 2, driver: 550.54.15}}]
  workloads: [{name: a, gpus: 2, count: 3, duration: 5h, checkpoint: continuous}]
  events:
  - {at: 60, node: p-0, xid: {gpu: 1, code: 79}}
  - {at: 2m, rack: p-rack-1, fail: 30m}
  - {at: 1h, pool: p, drain: 10m, maxUnavailable: 1}
  - {at: 2h, pool: p, scale: 3}
  - {at: 3h, node: p-1, cordon: 5m}
  - {at: 3h, node: p-1, label: {team: a, old: null}}
  - {at: 4h, pool: p, migConfig: all-1g.5gb}
