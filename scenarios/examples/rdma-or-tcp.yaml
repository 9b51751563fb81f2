# One training job run twice, side by side: over RDMA and over TCP
#
# Both copies train BERT-large on 32 GPUs, and would take an hour if communication were free. Only one asks for the
# RDMA resource. The other starts just as well, but exchanges its gradients over TCP, and the ledger shows the extra
# time as slowdown.
#
# Compare the two:    fakefleet run FILE --db net.db
#                     sqlite3 -box net.db 'select name, finished_s, throughput, slowdown from jobs'
# Give both RDMA:     fakefleet run FILE --set network.transport=rdma --set expect=
apiVersion: fakefleet/v1
kind: Scenario
metadata: {name: rdma-or-tcp}
spec:
  pools:
  - name: gpu
    count: 8
    preset: dgx-a100
    rdmaSharedDevicePlugin:
      configList:
      - {resourceName: ib, rdmaHcaMax: 63, selectors: {vendors: ["15b3"]}}
  expect:
  - {metric: jobs_completed, equals: 2}
  - {metric: gpu_hours_useful, min: 63.9, max: 64.1}    # The same work, twice.
  - {metric: gpu_hours_slowdown, min: 8}
---
apiVersion: kubeflow.org/v2beta1
kind: MPIJob
metadata:
  name: over-rdma
  annotations: {fakefleet/profile: bert-large, fakefleet/duration: 1h}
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
          containers:
          - name: train
            image: horovod/horovod
            securityContext: {capabilities: {add: [IPC_LOCK]}}
            resources: {limits: {nvidia.com/gpu: 8, rdma/ib: 1}}
---
apiVersion: kubeflow.org/v2beta1
kind: MPIJob
metadata:
  name: over-tcp
  annotations: {fakefleet/profile: bert-large, fakefleet/duration: 1h}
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
          containers:
          - name: train
            image: horovod/horovod
            resources: {limits: {nvidia.com/gpu: 8}}
