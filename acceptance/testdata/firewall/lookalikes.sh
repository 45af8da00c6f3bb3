# shellcheck shell=sh
# Adds rules of the site's and of nerdctl's that resemble an engine's.
iptables-restore -n <<'RULES'
*mangle
:KUBE-ADMINS - [0:0]
:KUBE-SVC-OFFICE - [0:0]
:kube-forward - [0:0]
:cali-office - [0:0]
:CNI-0123456789abcdef01234567 - [0:0]
-A INPUT -s 192.0.2.1/32 -m comment --comment "kube-apiserver for flannel" -j KUBE-ADMINS
-A INPUT -s 192.0.2.2/32 -m comment --comment "not -j KUBE-FORWARD"
-A INPUT -i kube-bridge -j kube-forward
-A INPUT -i flannel0 -j cali-office
-A KUBE-ADMINS -j KUBE-SVC-OFFICE
-A POSTROUTING -s 192.0.2.3/32 -m comment --comment "name: \"bridge\" id: \"default-0123\"" -j CNI-0123456789abcdef01234567
COMMIT
RULES
