# shellcheck shell=sh
# Takes the last part of a lab host's address. The host then listens, has an IPv6
# address, and routes for a network namespace in the pod range.

cat >/opt/listen <<LISTEN
ip address add fd00:1::$1/64 dev eth0 nodad
ip netns add pod
ip link add pod0 type veth peer eth0 netns pod
ip address add 10.42.2$1.1/24 dev pod0 && ip link set pod0 up
ip -n pod address add 10.42.2$1.2/24 dev eth0 && ip -n pod link set eth0 up && ip -n pod route add default via 10.42.2$1.1
ip netns exec pod python3 /opt/ports.py &
exec python3 /opt/ports.py
LISTEN
printf '[Service]\nExecStart=/bin/sh /opt/listen\n[Install]\nWantedBy=multi-user.target\n' >/etc/systemd/system/listen.service
systemctl enable --now listen
