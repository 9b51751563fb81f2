#set include=nodes.yaml
#set policy=coscheduling
#set mpiOperator={gpus-per-node: 2}
apiVersion: v1
kind: List
items:
- apiVersion: kubeflow.org/v2beta1
  kind: MPIJob
  metadata: {name: new, annotations: {fakefleet/duration: 1h, fakefleet/profile: resnet50}}
  spec:
    slotsPerWorker: 2
    runPolicy:
      backoffLimit: 2
      activeDeadlineSeconds: 7200
      cleanPodPolicy: Running
      schedulingPolicy: {minAvailable: 3, scheduleTimeoutSeconds: 10, minResources: {cpu: 1}}
    mpiReplicaSpecs:
      Launcher: {replicas: 1, template: &idle {spec: {containers: [{name: c, image: i}]}}}
      Worker: {replicas: 2, template: {spec: {containers: [{name: c, image: i, resources: {limits: {cpu: 1, nvidia.com/gpu: 2}}}]}}}
- apiVersion: kubeflow.org/v1alpha1
  kind: MPIJob
  metadata: {name: old}
  spec: {gpus: 4, gpusPerNode: 2, backoffLimit: 1, template: *idle}
- {apiVersion: scheduling.x-k8s.io/v1alpha1, kind: PodGroup, metadata: {name: g}, spec: {minMember: 2, scheduleTimeoutSeconds: 5}}
- {<<: *idle, apiVersion: v1, kind: Pod, metadata: {name: a, labels: {scheduling.x-k8s.io/pod-group: g}}}
