# shellcheck shell=sh
# Adds rules shaped like those of kube-proxy, portmap, flannel, kube-router, Calico and Cilium.
# It takes the pod's address and the host's. The ports are the NodePorts 30001 to
# 30005, of which the last two lead to the host itself, and the host ports 8001 and 8002.
pod=$1 host=$2
id=0123456789abcdef0123456789abcdef0123456789abcdef0123456789abcdef
iptables -t nat -S KUBE-SERVICES >/dev/null 2>&1 || iptables-restore -n <<RULES
*nat
:KUBE-SERVICES - [0:0]
:KUBE-NODEPORTS - [0:0]
:KUBE-MARK-MASQ - [0:0]
:KUBE-EXT-ABCDEFGHIJKLMN23 - [0:0]
:KUBE-SEP-ABCDEFGHIJKLMN23 - [0:0]
:KUBE-SEP-ABCDEFGHIJKLMN45 - [0:0]
:CNI-HOSTPORT-DNAT - [0:0]
:CNI-DN-0123456789abcdef01234 - [0:0]
:CILIUM_POST_nat - [0:0]
-I PREROUTING -m comment --comment "kubernetes service portals" -j KUBE-SERVICES
-A PREROUTING -m addrtype --dst-type LOCAL -j CNI-HOSTPORT-DNAT
-A POSTROUTING -m comment --comment "cilium-feeder: CILIUM_POST_nat" -j CILIUM_POST_nat
-A KUBE-SERVICES -d 10.43.${host##*.}.1/32 -p tcp -j KUBE-SEP-ABCDEFGHIJKLMN23
-A KUBE-SERVICES -m addrtype --dst-type LOCAL -j KUBE-NODEPORTS
-A KUBE-NODEPORTS -p tcp --dport 30001:30003 -j KUBE-EXT-ABCDEFGHIJKLMN23
-A KUBE-NODEPORTS -p tcp --dport 30004:30005 -j KUBE-SEP-ABCDEFGHIJKLMN45
-A KUBE-EXT-ABCDEFGHIJKLMN23 -j KUBE-MARK-MASQ
-A KUBE-EXT-ABCDEFGHIJKLMN23 -j KUBE-SEP-ABCDEFGHIJKLMN23
-A KUBE-MARK-MASQ -j MARK --or-mark 0x4000
-A KUBE-SEP-ABCDEFGHIJKLMN23 -p tcp -j DNAT --to-destination $pod:9001
-A KUBE-SEP-ABCDEFGHIJKLMN45 -p tcp -j DNAT --to-destination $host:9006
-A CNI-HOSTPORT-DNAT -p tcp -m comment --comment "dnat name: \"cbr0\" id: \"$id\"" -m multiport --dports 8001,8002 -j CNI-DN-0123456789abcdef01234
-A CNI-DN-0123456789abcdef01234 -p tcp -j DNAT --to-destination $pod:9001
COMMIT
*filter
:KUBE-FORWARD - [0:0]
:KUBE-ROUTER-INPUT - [0:0]
:FLANNEL-FWD - [0:0]
:cali-INPUT - [0:0]
:cali-tw-cali0123456789a - [0:0]
-I FORWARD -m comment --comment "flanneld forward" -j FLANNEL-FWD
-I FORWARD -m comment --comment "kubernetes forwarding rules" -j KUBE-FORWARD
-I INPUT -j KUBE-ROUTER-INPUT
-I INPUT -m comment --comment "cali:Cz_u1IQiXIMmKD4c" -j cali-INPUT
-A cali-INPUT -i cali+ -g cali-tw-cali0123456789a
-A KUBE-FORWARD -m mark --mark 0x4000/0x4000 -j ACCEPT
-A FLANNEL-FWD -d 10.42.0.0/16 -j ACCEPT
COMMIT
RULES
