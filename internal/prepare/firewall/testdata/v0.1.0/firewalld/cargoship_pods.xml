<policy priority="-14897" target="CONTINUE">
  <ingress-zone name="ANY"/>
  <egress-zone name="ANY"/>
  <rule priority="-1" family="ipv4"><destination address="10.42.0.0/16"/><accept/></rule>
</policy>
