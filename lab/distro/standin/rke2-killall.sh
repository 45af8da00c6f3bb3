#!/bin/sh
# Stops RKE2 and the pods that outlive it. Cluster data stays, and so do the enabled units.
data=${RKE2_DATA_DIR:-/var/lib/rancher/rke2}

systemctl stop rke2-server.service
systemctl stop rke2-agent.service

for process in /proc/[0-9]*; do
	case $(readlink "$process/exe") in
	"$data"/data/*/bin/containerd-shim*)
		# The kernel kills a shim's child along with it.
		kill -9 "${process#/proc/}"
		;;
	esac
done

for component in etcd kube-apiserver kube-controller-manager kube-scheduler kube-proxy; do
	rm -f "$data/agent/pod-manifests/$component.yaml"
done
