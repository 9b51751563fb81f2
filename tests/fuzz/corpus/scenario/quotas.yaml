#set policy=kueue
apiVersion: fakefleet/v1
kind: Scenario
spec:
  include: nodes.yaml
  queues: [{name: a, cohort: all, quota: 4, borrowingLimit: 6, weight: 2}, {name: b, cohort: all, quota: 6, lendingLimit: 4}]
  workloads:
  - {name: a, queue: a, gpus: 2, count: 4, duration: 1h, priority: 1}
  - {name: b, queue: b, gpus: 4, count: 2, duration: 10m, arrival: {every: 5m}}
