# shellcheck shell=sh disable=SC2154
# Running the operator's command, and rebooting.

chores=$home/maintenance

# command_state takes a word for the maintenance. It prints "running", the command's status once it has ended, or nothing.
command_state() {
	state=$(systemctl show -p ActiveState --value cargoship-maintenance) # which fails while systemd is being upgraded
	if [ "$state" != inactive ] && [ "$state" != failed ]; then
		echo running
	elif [ -f "$chores/result" ]; then
		sed -n "s/^$1 //p" "$chores/result"
	fi
}

# start_command takes that word, one for this attempt, and the command on stdin. In a unit of its own it outlives both the login and sshd.
start_command() {
	private_dir "$chores"
	write_private "$chores/command"
	# The result gets its place on the disk now, since the command may fill that.
	echo | write_private "$chores/result"
	write_private "$chores/run" <<-SCRIPT
		echo $2 >$chores/began
		/bin/sh -e $chores/command >$chores/log 2>&1
		echo "$1 \$?" 1<>$chores/result
		sync -f $chores/result
	SCRIPT
	systemd-run --quiet --collect --unit cargoship-maintenance -p User=root -p KillMode=process -p EnvironmentFile=-/etc/environment /bin/sh "$chores/run"
}

command_began() { grep -sx "$1" "$chores/began" || :; }

command_log() { tail -n 15 "$chores/log" | cut -c1-300; }

# wants_reboot prints a word if the system says so. dnf knows of libraries too, and is too slow for a probe.
wants_reboot() {
	if reboot_required; then
		echo yes
	elif command -v needs-restarting >/dev/null; then
		needs-restarting -r | grep -i 'reboot is required' || :
	fi
}

boot_id() { cat /proc/sys/kernel/random/boot_id; }

reboot_soon() { systemd-run --quiet --collect --on-active=1 --timer-property AccuracySec=100ms systemctl reboot; }
