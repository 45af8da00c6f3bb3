<policy priority="-14900" target="CONTINUE">
  <ingress-zone name="ANY"/>
  <egress-zone name="ANY"/>
  <rule priority="-4" family="ipv4"><source address="10.42.0.0/16"/><accept/></rule>
  <rule priority="-4" family="ipv4"><source address="192.0.2.11/32"/><accept/></rule>
  <rule priority="-4" family="ipv6"><source address="2001:db8::/64"/><accept/></rule>
</policy>
