# The lab's CoreDNS is older than kubeadm's Corefile, and has no server to forward to.
apiVersion: v1
kind: ConfigMap
metadata: {name: coredns, namespace: kube-system}
data:
  Corefile: |
    .:53 {
        errors
        health {
            lameduck 5s
        }
        ready
        kubernetes cluster.local in-addr.arpa ip6.arpa
        reload
    }
---
apiVersion: v1
kind: ServiceAccount
metadata: {name: routes, namespace: kube-system}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: routes}
rules: [{apiGroups: [""], resources: [nodes], verbs: [list, watch]}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: routes}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: routes}
subjects: [{kind: ServiceAccount, name: routes, namespace: kube-system}]
---
apiVersion: apps/v1
kind: DaemonSet
metadata: {name: routes, namespace: kube-system}
spec:
  selector: {matchLabels: {app: routes}}
  template:
    metadata: {labels: {app: routes}}
    spec:
      serviceAccountName: routes
      priorityClassName: system-node-critical
      hostNetwork: true
      tolerations: [{operator: Exists}]
      containers:
        - name: routes
          image: lab.local/routes:1
          env: [{name: NODE_NAME, valueFrom: {fieldRef: {fieldPath: spec.nodeName} } }]
          securityContext: {capabilities: {add: [NET_ADMIN]}}
          volumeMounts: [{name: networks, mountPath: /etc/cni/net.d}]
      volumes: [{name: networks, hostPath: {path: /etc/cni/net.d, type: DirectoryOrCreate}}]
