# A pod waits for the label pci-10de.present, but NFD's defaults give pci-0302_10de.present
#
# The GPU Operator accepts either form, so the GPUs are offered and the node looks healthy. A selector written for the
# operator's own NFD settings never matches.
#
# Ask for the cause:  fakefleet explain FILE
# Make it pass:       fakefleet run FILE --set 'pools.p4d.nfd.deviceLabelFields=[vendor]' --set expect=
# (`expect` describes the failure, so the second setting drops it.)
apiVersion: fakefleet/v1
kind: Scenario
metadata: {name: nfd-mismatch}
spec:
  pools:
  - name: p4d
    count: 1
    preset: p4d.24xlarge
    nfd: {}                       # NFD's own defaults: labels are made of class and vendor.
  expect:
  - {metric: gpus, equals: 8}
  - {pod: default/gpu-check, phase: Pending, message: "didn't match Pod's node affinity/selector"}
---
apiVersion: v1
kind: Pod
metadata:
  name: gpu-check
  annotations: {fakefleet/duration: 10s}
spec:
  restartPolicy: Never
  nodeSelector: {feature.node.kubernetes.io/pci-10de.present: "true"}
  containers:
  - name: nvidia-smi
    image: nvidia/cuda
    resources: {limits: {nvidia.com/gpu: 1}}
