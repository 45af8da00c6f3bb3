<policy priority="-14897" target="CONTINUE">
  <ingress-zone name="dmz"/>
  <egress-zone name="ANY"/>
  <rule priority="-1" family="ipv4"><destination address="10.42.7.0/24"/><accept/></rule>
</policy>
