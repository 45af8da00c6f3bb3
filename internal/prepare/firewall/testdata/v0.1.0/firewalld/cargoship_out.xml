<policy priority="-14900" target="CONTINUE">
  <ingress-zone name="HOST"/>
  <egress-zone name="ANY"/>
  <rule priority="-4" family="ipv4"><destination address="10.42.0.0/16"/><accept/></rule>
  <rule priority="-4" family="ipv4"><destination address="192.0.2.11/32"/><accept/></rule>
  <rule priority="-4" family="ipv6"><destination address="2001:db8::/64"/><accept/></rule>
  <rule priority="-2" family="ipv6"><destination address="2001:db8:1::/48"/><protocol value="132"/><reject/></rule>
</policy>
