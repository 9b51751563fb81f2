# A p4d.24xlarge is split into 24 MIG instances, runs a burn on each, and is reset
#
# Under the single strategy the instances are offered as nvidia.com/gpu, and the product label names their profile.
# Each change takes about seven minutes, in which the node offers no GPUs.
#
# During the change:  fakefleet render FILE --at 4m
# During the burns:   fakefleet render FILE --at 10m
# Reset too early:    fakefleet run FILE --set 'events[1].at=10m'    (it fails: the instances are in use)
apiVersion: fakefleet/v1
kind: Scenario
metadata: {name: mig-burn}
spec:
  until: 30m
  pools:
  - name: p4d
    count: 1
    preset: p4d.24xlarge          # Eight A100s of 40 GB. Each holds three instances of 2g.10gb.
    nvidia: {migStrategy: single}
  events:
  - {at: 1m, pool: p4d, migConfig: all-2g.10gb}
  - {at: 15m, pool: p4d, migConfig: all-disabled}
  workloads:
  - name: burn
    count: 24
    duration: 300s
    template:
      apiVersion: v1
      kind: Pod
      spec:
        restartPolicy: Never
        # Without the selector, the first eight would take the whole cards before the change.
        nodeSelector: {nvidia.com/gpu.product: NVIDIA-A100-SXM4-40GB-MIG-2g.10gb}
        containers:
        - name: gpu-burn
          image: gpu-burn
          resources: {limits: {nvidia.com/gpu: 1}}
  - name: whole                   # Proves the reset: it needs all eight cards, unsplit.
    duration: 1m
    template:
      apiVersion: v1
      kind: Pod
      metadata:
        annotations: {fakefleet/submit-at: 16m}
      spec:
        restartPolicy: Never
        nodeSelector: {nvidia.com/gpu.product: NVIDIA-A100-SXM4-40GB}
        containers:
        - name: gpu-burn
          image: gpu-burn
          resources: {limits: {nvidia.com/gpu: 8}}
  expect:
  - {metric: pods_succeeded, equals: 25}
  - {pod: default/whole-0, phase: Succeeded}
