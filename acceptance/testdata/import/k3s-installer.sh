#!/bin/sh
# Usage: k3s-installer.sh server|agent NODE BALANCER SECRET
# Leaves what k3s's install script does around a binary that is in place: every setting is in the unit or its
# environment file, and there is no config.yaml.
set -eu
role=$1 node=$2 balancer=$3 token=server-$4
bin=/usr/local/bin data=/var/data/k3s

set -- --data-dir $data --kubelet-arg=max-pods=77
if [ "$role" = server ]; then
	name=k3s
	set -- "$@" --tls-san "$balancer" --service-cidr 10.77.0.0/16 --service-node-port-range=20000-22767 \
		--kube-apiserver-arg event-ttl=3h --kube-apiserver-arg max-requests-inflight=321 --disable traefik
else
	name=k3s-agent
	set -- "$@" --node-name "$node" --node-label tier=web --node-taint tier=web:PreferNoSchedule
fi
unit=/etc/systemd/system/$name.service

for tool in kubectl crictl ctr; do
	ln -s k3s $bin/$tool
done

cat >$bin/k3s-killall.sh <<'END'
#!/bin/sh
for unit in /etc/systemd/system/k3s*.service; do
	[ ! -f "$unit" ] || systemctl stop "${unit##*/}"
done
rm -rf /var/lib/cni
END
cat >$bin/$name-uninstall.sh <<END
#!/bin/sh
$bin/k3s-killall.sh
systemctl disable $name
rm -f $unit $unit.env
systemctl daemon-reload
rm -rf /etc/rancher/k3s /run/k3s /var/lib/kubelet "\${K3S_DATA_DIR:-/var/lib/rancher/k3s}"
cd $bin && rm -f k3s kubectl crictl ctr k3s-killall.sh $name-uninstall.sh
END
chmod 755 $bin/k3s-killall.sh $bin/$name-uninstall.sh

install -m 600 /dev/null $unit.env
echo "K3S_TOKEN='$token'" >>$unit.env
[ "$role" = server ] || echo "K3S_URL='https://$balancer:6443'" >>$unit.env

# Each argument is quoted on a line of its own, and the last is continued into an empty line.
cat >$unit <<END
[Unit]
Description=k3s $role
Wants=network-online.target
After=network-online.target

[Install]
WantedBy=multi-user.target

[Service]
Type=notify
EnvironmentFile=-/etc/default/%N
EnvironmentFile=-/etc/sysconfig/%N
EnvironmentFile=-$unit.env
KillMode=process
Delegate=yes
TasksMax=infinity
TimeoutStartSec=0
Restart=always
RestartSec=5s
ExecStartPre=-/bin/sh -c 'test -d /sys/module/overlay'
ExecStart=$bin/k3s \\
    $role \\
$(printf "\t'%s' \\\\\n" "$@")

END
systemctl daemon-reload
timeout 300 systemctl enable --now $name
