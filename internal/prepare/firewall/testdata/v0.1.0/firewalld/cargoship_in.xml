<policy priority="-14900" target="CONTINUE">
  <ingress-zone name="ANY"/>
  <egress-zone name="HOST"/>
  <rule priority="-4" family="ipv4"><source address="10.42.0.0/16"/><accept/></rule>
  <rule priority="-4" family="ipv4"><source address="192.0.2.11/32"/><accept/></rule>
  <rule priority="-4" family="ipv6"><source address="2001:db8::/64"/><accept/></rule>
  <rule priority="-3" family="ipv4"><source address="203.0.113.1/32"/><drop/></rule>
  <rule priority="-3" family="ipv4"><source address="203.0.113.2/31"/><drop/></rule>
  <rule priority="-3"><port port="53-54" protocol="udp"/><drop/></rule>
  <rule priority="-1"><port port="6443" protocol="tcp"/><accept/></rule>
  <rule priority="-1"><port port="443" protocol="tcp"/><accept/></rule>
  <rule priority="-1" family="ipv4"><source address="198.51.100.0/24"/><accept/></rule>
</policy>
