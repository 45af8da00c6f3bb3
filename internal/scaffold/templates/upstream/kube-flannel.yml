# flannel, on the interface that has each host's private_address.
apiVersion: v1
kind: Namespace
metadata:
  name: kube-flannel
  labels: {pod-security.kubernetes.io/enforce: privileged}
---
apiVersion: v1
kind: ServiceAccount
metadata: {name: flannel, namespace: kube-flannel}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: flannel}
rules:
  - {apiGroups: [""], resources: [pods], verbs: [get]}
  - {apiGroups: [""], resources: [nodes], verbs: [get, list, watch]}
  - {apiGroups: [""], resources: [nodes/status], verbs: [patch]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: flannel}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: flannel}
subjects: [{kind: ServiceAccount, name: flannel, namespace: kube-flannel}]
---
apiVersion: v1
kind: ConfigMap
metadata: {name: kube-flannel-cfg, namespace: kube-flannel}
data:
  # Network must be networking.podSubnet. For IPv6, add EnableIPv6 and IPv6Network.
  net-conf.json: '{"Network": "10.244.0.0/16", "Backend": {"Type": "vxlan"} }'
  cni-conf.json: |
    {"cniVersion": "0.3.1", "name": "cbr0", "plugins": [
      {"type": "flannel", "delegate": {"isDefaultGateway": true, "hairpinMode": true} },
      {"type": "portmap", "capabilities": {"portMappings": true} }
    ]}
---
apiVersion: apps/v1
kind: DaemonSet
metadata: {name: kube-flannel-ds, namespace: kube-flannel}
spec:
  selector:
    matchLabels: {app: flannel}
  template:
    metadata:
      labels: {app: flannel}
    spec:
      serviceAccountName: flannel
      priorityClassName: system-node-critical
      hostNetwork: true
      nodeSelector: {kubernetes.io/os: linux}
      tolerations: [{operator: Exists}]
      initContainers:
        - name: install-cni-plugin
          image: ghcr.io/flannel-io/flannel-cni-plugin:v1.8.0-flannel1
          command: [cp, -f, /flannel, /opt/cni/bin/flannel]
          volumeMounts: [{name: cni-plugin, mountPath: /opt/cni/bin}]
        - name: install-cni
          image: ghcr.io/flannel-io/flannel:v0.27.4
          command: [cp, -f, /etc/kube-flannel/cni-conf.json, /etc/cni/net.d/10-flannel.conflist]
          volumeMounts: [{name: cni, mountPath: /etc/cni/net.d}, {name: flannel-cfg, mountPath: /etc/kube-flannel/}]
      containers:
        - name: kube-flannel
          image: ghcr.io/flannel-io/flannel:v0.27.4
          command: [/opt/bin/flanneld]
          args: [--kube-subnet-mgr, --ip-masq, --iface=$(NODE_IP)]
          env:
            - name: NODE_IP
              valueFrom:
                fieldRef: {fieldPath: status.hostIP}
            - name: POD_NAME
              valueFrom:
                fieldRef: {fieldPath: metadata.name}
            - name: POD_NAMESPACE
              valueFrom:
                fieldRef: {fieldPath: metadata.namespace}
          resources:
            requests: {cpu: 100m, memory: 50Mi}
          securityContext:
            capabilities: {add: [NET_ADMIN, NET_RAW]}
          volumeMounts:
            - {name: run, mountPath: /run/flannel}
            - {name: flannel-cfg, mountPath: /etc/kube-flannel/}
            - {name: xtables-lock, mountPath: /run/xtables.lock}
      volumes:
        - {name: run, hostPath: {path: /run/flannel} }
        - {name: cni-plugin, hostPath: {path: /opt/cni/bin} }
        - {name: cni, hostPath: {path: /etc/cni/net.d} }
        - {name: flannel-cfg, configMap: {name: kube-flannel-cfg} }
        - {name: xtables-lock, hostPath: {path: /run/xtables.lock, type: FileOrCreate} }
