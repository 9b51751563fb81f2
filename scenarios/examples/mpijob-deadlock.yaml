# Two MPIJobs that block each other for ever, and the gang policy that frees them
#
# Each job needs all four nodes, and kube-scheduler places pods one at a time. The job `first` takes the two nodes that
# are free. When the notebooks end, `second` is ahead in the queue and takes the other two. Neither can start, neither
# lets go, and the ledger shows the GPUs as held.
#
# See what a job lacks:     fakefleet explain FILE --job default/first
# Start jobs whole:         fakefleet run FILE --policy gang --set expect=
apiVersion: fakefleet/v1
kind: Scenario
metadata: {name: mpijob-deadlock}
spec:
  until: 3h
  pools:
  - {name: gpu, count: 4, preset: dgx-a100}
  workloads:
  - name: notebook
    count: 2
    duration: 10m
    template:
      apiVersion: v1
      kind: Pod
      spec:
        containers: [{name: main, image: jupyter/base-notebook, resources: {limits: {nvidia.com/gpu: 8}}}]
  expect:
  - {metric: jobs_never_started, equals: 2}
  - {metric: pods_pending, equals: 4}       # Two workers of each job.
  - {metric: gpu_hours_held, min: 90}       # Of 96.
---
apiVersion: scheduling.k8s.io/v1
kind: PriorityClass
metadata: {name: next-in-line}
value: 100
preemptionPolicy: Never           # It goes to the front of the queue, but evicts nobody.
---
apiVersion: kubeflow.org/v2beta1
kind: MPIJob
metadata:
  name: first
  annotations: {fakefleet/submit-at: 1m, fakefleet/duration: 1h}
spec:
  slotsPerWorker: 8
  runPolicy: {cleanPodPolicy: Running}
  mpiReplicaSpecs:
    Launcher:
      template:
        spec:
          containers: [{name: mpirun, image: horovod/horovod}]
    Worker:
      replicas: 4
      template:
        spec:
          containers: [{name: train, image: horovod/horovod, resources: {limits: {nvidia.com/gpu: 8}}}]
---
apiVersion: kubeflow.org/v2beta1
kind: MPIJob
metadata:
  name: second
  annotations: {fakefleet/submit-at: 2m, fakefleet/duration: 1h}
spec:
  slotsPerWorker: 8
  runPolicy: {cleanPodPolicy: Running}
  mpiReplicaSpecs:
    Launcher:
      template:
        spec:
          priorityClassName: next-in-line
          containers: [{name: mpirun, image: horovod/horovod}]
    Worker:
      replicas: 4
      template:
        spec:
          priorityClassName: next-in-line
          containers: [{name: train, image: horovod/horovod, resources: {limits: {nvidia.com/gpu: 8}}}]
