# A busy week of mixed training on 2,048 GPUs: small pods, medium jobs and large MPIJobs
#
# The large jobs need many whole nodes at once, so their waits depend on how the small ones are packed. The same seed
# gives every policy the same jobs. Compare the ledgers and the waits:
#
#   fakefleet compare FILE --policy kube-default,gang+spread,gang+topology --by workload --report week.html
apiVersion: fakefleet/v1
kind: Scenario
metadata: {name: training-week}
spec:
  until: 7d
  warmup: 12h                     # The cluster starts empty, so the first hours are left out of the figures.
  policy: gang+topology           # Jobs start whole, in the tightest node, rack or block that holds them.
  network: {oversubscription: 2}
  pools:
  - name: train
    count: 256
    preset: dgx-a100
    nodesPerRack: 4
    racksPerBlock: 8
    rdmaSharedDevicePlugin:
      configList:
      - {resourceName: ib, rdmaHcaMax: 63, selectors: {vendors: ["15b3"]}}
  workloads:                      # Each load is a part of the cluster's GPU time. They add up to 0.85.
  - name: experiment              # Most of the jobs: one pod with one GPU.
    arrival: {load: 0.1}
    duration: {lognormal: {median: 40m, sigma: 1.2}}
    template:
      apiVersion: v1
      kind: Pod
      spec:
        containers:
        - name: main
          image: pytorch/pytorch
          resources: {limits: {cpu: 16, memory: 128Gi, nvidia.com/gpu: 1}}
  - name: finetune                # Jobs that fit on one node, by size and weight.
    gpus: {2: 40, 4: 35, 8: 25}
    arrival: {load: 0.3}
    duration: {lognormal: {median: 2h, sigma: 0.9}}
    profile: resnet50
  - name: train                   # 32 GPUs: one rack, if it can get one.
    arrival: {load: 0.25}
    duration: {lognormal: {median: 3h, sigma: 0.7}}
    profile: bert-large
    checkpoint: 30m
    template:
      apiVersion: kubeflow.org/v2beta1
      kind: MPIJob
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
                  resources: {limits: {cpu: 192, memory: 1536Gi, nvidia.com/gpu: 8, rdma/ib: 1}}
  - name: pretrain                # 128 GPUs: half a block.
    arrival: {load: 0.2}
    duration: {uniform: {min: 4h, max: 12h}}
    profile: bert-large
    checkpoint: 30m
    template:
      apiVersion: kubeflow.org/v2beta1
      kind: MPIJob
      spec:
        slotsPerWorker: 8
        runPolicy: {cleanPodPolicy: Running}
        mpiReplicaSpecs:
          Launcher:
            template:
              spec:
                containers: [{name: mpirun, image: horovod/horovod}]
          Worker:
            replicas: 16
            template:
              spec:
                containers:
                - name: train
                  image: horovod/horovod
                  securityContext: {capabilities: {add: [IPC_LOCK]}}
                  resources: {limits: {cpu: 192, memory: 1536Gi, nvidia.com/gpu: 8, rdma/ib: 1}}
  expect:
  - {metric: gpu_allocation, min: 0.65}
  - {metric: jobs_completed, min: 32000}
  - {metric: jobs_failed, equals: 0}
  - {metric: gpu_hours_held, max: 320}      # A thousandth of the total: no job sits half started.
