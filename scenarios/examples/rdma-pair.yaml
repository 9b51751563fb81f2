# Two pods pinned to two hosts, each with a GPU and a share of InfiniBand on an IPoIB network
#
# Each pod needs three things for RDMA: the network annotation gives it an interface, the resource gives it the device
# files, and IPC_LOCK lets it pin memory. Remove the resource or the capability, and fakefleet warns.
#
# See who holds what:     fakefleet render FILE --at 1m
# Break the selector:     fakefleet explain FILE --set pools.ib.nics.ib0.name=ib1
apiVersion: fakefleet/v1
kind: Scenario
metadata: {name: rdma-pair}
spec:
  pools:
  - name: ib
    count: 2
    cpu: 64
    memory: 512Gi
    nvidia: {product: NVIDIA-A100-SXM4-80GB, count: 4}
    nics:
    - {name: ib0, vendor: "15b3", device: "101b", linkType: infiniband, gbps: 200}
    rdmaSharedDevicePlugin:       # The plugin's own config.json.
      configList:
      - resourceName: rdma_shared_device_ib
        rdmaHcaMax: 63            # How many pods may share the adapter. It reserves no bandwidth.
        selectors: {ifNames: [ib0]}
  expect:
  - {pod: default/server, phase: Running, node: ib-0}
  - {pod: default/client, phase: Running, node: ib-1}
---
apiVersion: mellanox.com/v1alpha1
kind: IPoIBNetwork
metadata: {name: ipoib}
spec:
  networkNamespace: default
  master: ib0
  ipam: '{"type": "whereabouts", "range": "192.168.6.0/24"}'
---
apiVersion: v1
kind: Pod
metadata:
  name: server
  annotations: {k8s.v1.cni.cncf.io/networks: ipoib}
spec:
  nodeSelector: {kubernetes.io/hostname: ib-0}
  containers:
  - name: perftest
    image: mellanox/cuda-perftest
    securityContext: {capabilities: {add: [IPC_LOCK]}}
    resources: {limits: {nvidia.com/gpu: 1, rdma/rdma_shared_device_ib: 1}}
---
apiVersion: v1
kind: Pod
metadata:
  name: client
  annotations: {k8s.v1.cni.cncf.io/networks: ipoib}
spec:
  nodeSelector: {kubernetes.io/hostname: ib-1}
  containers:
  - name: perftest
    image: mellanox/cuda-perftest
    securityContext: {capabilities: {add: [IPC_LOCK]}}
    resources: {limits: {nvidia.com/gpu: 1, rdma/rdma_shared_device_ib: 1}}
