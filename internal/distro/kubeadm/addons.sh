# shellcheck shell=sh disable=SC2154,SC2086
# What is done to CoreDNS and kube-proxy, from a controller.

system() { kube --request-timeout=30s -n kube-system "$@"; }

list_add_ons() {
	system get --ignore-not-found -o json deployment/coredns daemonset/kube-proxy
	system get --raw '/api/v1/namespaces/kube-system/pods?labelSelector=k8s-app%3Dkube-dns'
	system get --raw '/api/v1/pods?fieldSelector=spec.hostNetwork%3Dtrue&labelSelector=pod-template-generation'
}

# settle_add_ons lets the rollouts that kubeadm has begun end before the API restarts again, or nodes would go on
# sending to DNS pods that have gone. Whether they work is judged later, when no node is cordoned.
settle_add_ons() {
	system rollout status daemonset/kube-proxy --request-timeout=0 --timeout=90s || :
	[ -z "$(system get nodes --field-selector spec.unschedulable=false -o name)" ] ||
		system rollout status deployment/coredns --request-timeout=0 --timeout=90s || :
}

# edit_add_ons takes the version of an upgrade, if any, and the functions below. In an
# upgrade they wait for the last controller, since no add-on may be newer than an API server.
edit_add_ons() {
	if [ -n "$1" ]; then
		servers=$(system get pods -l component=kube-apiserver -o 'jsonpath={range .items[*]}{.spec.containers[0].image}{"\n"}{end}')
		! printf '%s\n' "$servers" | grep -qv ":$1\$" || return 0
	fi
	shift
	locally
	for edit; do $edit; done
}

add_on_phase() { kubeadm init phase addon "$1" --config $config --kubeconfig "$run_dir/admin.conf"; }

apply_dns() { add_on_phase coredns; }

# kube-proxy reads its settings as it starts, so they are made part of its pods.
apply_proxy() {
	add_on_phase kube-proxy
	settings=$(system get configmap kube-proxy -o 'jsonpath={.data}' | sha256sum)
	system patch daemonset kube-proxy --field-manager kubeadm --type merge \
		-p "{\"spec\": {\"template\": {\"metadata\": {\"annotations\": {\"cargoship/settings\": \"${settings%% *}\"}}}}}"
}

move_proxy() {
	[ -z "$(system get --ignore-not-found -o name daemonset/kube-proxy)" ] ||
		system set image --field-manager kubeadm daemonset/kube-proxy "kube-proxy=$(kubeadm config images list --config $config | grep /kube-proxy:)"
}

drop_dns() { drop_own deployment/coredns; }
drop_proxy() { drop_own daemonset/kube-proxy; }

# drop_own deletes an object, unless something other than kubeadm has come to manage it.
drop_own() {
	managers=$(system get --ignore-not-found --show-managed-fields -o 'jsonpath={range .metadata.managedFields[*]}{.manager}{"\n"}{end}' "$1")
	case $managers in *kubeadm*) ;; *) return 0 ;; esac
	printf '%s\n' "$managers" | grep -qvxE 'kubeadm|kube-controller-manager|kubectl|kubectl-(rollout|scale)' || system delete "$1"
}
