"""Gives the running firewalld the policies in the named files, and empties our others.

firewall-cmd can neither replace a policy's rules nor carry runtime settings over a reload.
"""

import os
import shutil
import subprocess
import sys

from firewall.client import FirewallClient
from firewall.core.io.policy import policy_reader

client = FirewallClient()


def iptables_rules():
    """Returns the rules of kube-proxy and the network plugin, which some versions flush at a reload."""
    if client.config().get_property("FirewallBackend") == "nftables":
        for tool in ("iptables", "ip6tables"):
            if shutil.which(tool + "-save"):
                yield tool, subprocess.run([tool + "-save"], stdout=subprocess.PIPE).stdout


def reload_keeping_runtime():
    zones = {name: client.getZoneSettings(name) for name in client.getZones()}
    policies = {name: client.getPolicySettings(name) for name in client.getPolicies()}
    ipsets = {name: client.getEntries(name) for name in client.getIPSets()}
    direct = [
        (client.getAllChains(), client.getAllChains, client.addChain),
        (client.getAllRules(), client.getAllRules, client.addRule),
        (client.getAllPassthroughs(), client.getAllPassthroughs, client.addPassthrough),
    ]
    packet_rules = list(iptables_rules())

    client.reload()

    for had, has, add in direct:
        for entry in had:
            if entry not in has():
                add(*entry)
    for tool, rules in packet_rules:
        if b"\n-A " in rules:
            subprocess.run([tool + "-restore", "-w"], input=rules, check=True)
    for name in client.getIPSets():
        if ipsets.get(name) and sorted(client.getEntries(name)) != sorted(ipsets[name]):
            client.setEntries(name, ipsets[name])
    restore(zones, client.getZones(), client.getZoneSettings, client.setZoneSettings)
    restore(policies, client.getPolicies(), client.getPolicySettings, client.setPolicySettings)


def restore(saved, names, get, put):
    for name in names:
        if name in saved and get(name).getSettingsDict() != saved[name].getSettingsDict():
            put(name, saved[name])


def update(name, rules, ingress, egress):
    """Adds rules before it removes any, so that what both sets accept is never dropped."""
    settings = client.getPolicySettings(name)
    for step in (sorted(set(settings.getRichRules()) | set(rules)), rules):
        if set(step) != set(settings.getRichRules()):
            settings.setRichRules(step)
            client.setPolicySettings(name, settings)
    if (settings.getIngressZones(), settings.getEgressZones()) != (ingress, egress):
        settings.setIngressZones(ingress)
        settings.setEgressZones(egress)
        client.setPolicySettings(name, settings)


def main(paths):
    wanted = {p.name: p for p in (policy_reader(os.path.basename(path), os.path.dirname(path)) for path in paths)}
    # Only a reload makes a policy. It starts empty, so that nothing untried is saved.
    missing = set(wanted) - set(client.getPolicies())
    os.makedirs("/etc/firewalld/policies", exist_ok=True)
    for name in missing:
        with open("/etc/firewalld/policies/%s.xml" % name, "w") as file:
            file.write('<policy priority="%d" target="CONTINUE"/>\n' % wanted[name].priority)
    if missing:
        reload_keeping_runtime()
    for name, policy in wanted.items():
        update(name, [str(rule) for rule in policy.rules], list(policy.ingress_zones), list(policy.egress_zones))
    for name in client.getPolicies():
        if name.startswith("cargoship_") and name not in wanted:
            update(name, [], [], [])


try:
    main(sys.argv[1:])
except Exception as error:
    sys.exit("firewalld: %s" % error)
