# shellcheck shell=sh
# Where a cluster keeps data. Only a plan that deletes something pays for this.

# listing takes a section, the resources to list, and a template for each item's
# line. The last line says that the list is whole.
listing() {
	section "$1"
	kube --request-timeout=30s get "$2" --all-namespaces -o "jsonpath={range .items[*]}$3{\"\\n\"}{end}" && echo .
}

probe_data() {
	find_engine || return 0
	section volumes
	kube --request-timeout=30s get --raw /api/v1/persistentvolumes
	listing holders namespaces,persistentvolumeclaims,persistentvolumes,customresourcedefinitions \
		'{.apiVersion}|{.kind}|{.metadata.namespace}|{.metadata.name}|{.metadata.annotations.meta\.helm\.sh/release-name}|{.metadata.ownerReferences}'
	listing mounts pods '{.spec.nodeName} {.metadata.namespace} {.spec.volumes[*].persistentVolumeClaim.claimName}'
	listing charts helmcharts.helm.cattle.io '{.metadata.name}'
}
