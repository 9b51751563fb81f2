#set policy=srtf+fgd
apiVersion: fakefleet/v1
kind: Scenario
spec:
  controlPlane: ideal
  include: [nodes.yaml]
  pools: [{name: p, like: a, cpu: 8}, {name: i, intel: {fakedev: fakedev.json}}]
  workloads:
  - {name: a, template: pod.yaml, count: 2, namespace: ml, priority: 5, duration: 60}
  - {name: t, trace: trace.csv, columns: {gpus: cards}, where: {team: [red, blue]}, load: 1.5, units: {submit: min}, decimal: point}
  - {name: s, trace: trace.csv, columns: {gpus: cards}, saturate: 0.5}
  - {replay: dump.json, load: 2}
#overlay
pools: [{name: p, count: 2, labels: {team: a}}]
