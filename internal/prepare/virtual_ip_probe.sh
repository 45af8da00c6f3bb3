# shellcheck shell=sh disable=SC2154
address_unit=/etc/systemd/system/cargoship-address.service

report_virtual_ip() {
	! command -v keepalived >/dev/null || echo installed
	prepared virtual_ip || return 0
	state=/var/lib/cargoship/prepared/virtual_ip
	! read -r address <$state/address || echo "holds $address"
	expect_copy $address_unit $state/unit
	[ -L /run/systemd/units/invocation:cargoship-address.service ] && [ -L /etc/systemd/system/multi-user.target.wants/cargoship-address.service ] ||
		drifted the service cargoship-address
}
