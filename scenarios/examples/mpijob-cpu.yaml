# An MPIJob sized in cpu units, with its own slotsPerWorker
#
# The v1alpha1 operator divides processingUnits by the units per node: 32 / 8 gives 4 workers of 8 cores each. The
# job's own fields win over the operator's flags. A worker would get a slot for each core; this job runs two threads
# in each rank, so it asks for 4.
#
# See the pods and the hostfile:   fakefleet render FILE -o yaml
# Leave the job short of a node:   fakefleet explain FILE --set pools.cpu.count=3
apiVersion: fakefleet/v1
kind: Scenario
metadata: {name: mpijob-cpu}
spec:
  until: 30m                      # Halfway through the job.
  mpiOperator: {processing-units-per-node: 4}
  pools:
  - {name: cpu, count: 4, cpu: 12, memory: 64Gi}
  expect:
  - {pod: default/solver-worker-3, phase: Running}
  - {metric: pods_running, equals: 5}     # The workers and the launcher.
  - {metric: pods_pending, equals: 0}
---
apiVersion: kubeflow.org/v1alpha1
kind: MPIJob
metadata:
  name: solver
  annotations: {fakefleet/duration: 1h}
spec:
  processingResourceType: cpu
  processingUnits: 32
  processingUnitsPerNode: 8
  slotsPerWorker: 4
  template:
    spec:
      containers:
      - name: solver
        image: mpioperator/mpi-pi
