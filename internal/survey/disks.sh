# shellcheck shell=sh disable=SC2154
set -- / /etc /opt /usr /usr/local /var /var/lib /var/lib/cargoship /var/lib/containerd /var/lib/kubelet /var/lib/rancher ${data_dir:+"$data_dir"}
section noexec
split_lines
# shellcheck disable=SC2013
for entry in $(grep -vE '^[^ ]+ /(dev|proc|run|sys)[/ ]' /proc/mounts); do
	case ${entry#* * * } in *noexec*) printf '%s\n' "$entry" ;; esac
	case $entry in */pods/* | */plugins/* | */containerd/* | */docker/*) continue ;; esac
	# A data directory that is not there yet may go on any local volume. A network one could hang df.
	case ${entry#* * } in ext[234]\ * | xfs\ * | btrfs\ * | zfs\ * | f2fs\ * | tmpfs\ *)
		entry=${entry#* }
		set -- "$@" "${entry%% *}"
		;;
	esac
done
split_words
section disks
df -Pk "$@"
