#!/usr/bin/env bash
# Takes main.tf through a cluster's life on throwaway hosts. Run it with `make demo`.
set -euo pipefail

here=$(cd "$(dirname "$0")" && pwd)
lab=$here/../../bin/lab
name=demo-$$
work=$(mktemp -d)

bold='' plain=''
if [[ -t 1 ]]; then
	bold=$'\e[1m' plain=$'\e[0m'
else
	export TF_CLI_ARGS=-no-color
fi

say() { printf '\n%s==> [%d:%02d] %s%s\n' "$bold" $((SECONDS / 60)) $((SECONDS % 60)) "$1" "$plain"; }
show() {
	printf '\n$ %s\n' "$*"
	"$@"
}
fail() {
	echo "demo failed: $1" >&2
	exit 1
}

cleanup() {
	# A second Ctrl-C must not leave hosts running.
	trap '' INT TERM HUP PIPE
	say 'Removing the hosts' || true
	setsid --wait "$lab" down "$name"
	rm -rf "$work"
}
trap cleanup EXIT
trap 'exit 130' INT
trap 'exit 143' TERM HUP PIPE

cd "$work"
cp "$here"/*.tf .
export TF_IN_AUTOMATION=1 TF_INPUT=0 KUBECONFIG=$work/kubeconfig KUBECACHEDIR=$work/kube-cache

say 'Booting two bare Linux hosts with systemd and SSH, and no route to the internet'
"$lab" up "$name" --controllers 1 --workers 1 --packages old --tools tofu,kubectl --write-to . >/dev/null
# shellcheck source=/dev/null
source lab.env

say 'This is the whole configuration'
show cat main.tf lab.auto.tfvars
tofu init >/dev/null

say 'The plan looks at the hosts and says what will happen on each'
show tofu plan -out=create.tfplan

say 'Apply installs Kubernetes over SSH, from the offline package'
show tofu apply create.tfplan

say 'The cluster answers through its load balancer'
tofu output -raw kubeconfig >"$KUBECONFIG"
show kubectl get nodes -o wide

say 'A pod on the controller asks for a Service by its DNS name, and a pod on the worker answers'
show kubectl create deployment web --image lab.local/web:1
show kubectl expose deployment web --port 80 --target-port 8080
kubectl rollout status deployment/web --timeout 2m >/dev/null
show kubectl run client --image lab.local/web:1 --restart OnFailure --overrides '{"spec": {"nodeName": "c1"}}' -- get http://web
kubectl wait pod/client --for 'jsonpath={.status.phase}=Succeeded' --timeout 2m >/dev/null
show kubectl logs client
show kubectl get pods -o 'custom-columns=POD:.metadata.name,NODE:.spec.nodeName'

say 'A second plan checks the hosts again and finds nothing to do'
show tofu plan -detailed-exitcode || fail 'the second plan was not empty'

say 'Deleting a host from the configuration is refused, because its node is still in the cluster'
show sed -i.orig '/w1 =/d' lab.auto.tfvars
if show tofu plan 2>&1 | tee refusal.txt; then
	fail 'the plan accepted a deleted host'
fi
grep -q '"w1"' refusal.txt || fail 'the plan failed without naming the deleted host'
mv lab.auto.tfvars.orig lab.auto.tfvars

say 'Destroy uninstalls Kubernetes, as on_destroy asks'
show tofu destroy -auto-approve
for host in c1 w1; do
	"$lab" exec "$name" "$host" -- sh -c '! grep -E "kube|etcd|containerd" /proc/[0-9]*/comm' || fail "Kubernetes still runs on $host"
done
echo 'No Kubernetes process is left on either host.'
