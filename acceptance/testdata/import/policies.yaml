# Part of a package's spec.config.engine.
audit:
  rules: [{level: Metadata}]
podSecurity:
  plugins:
    - name: PodSecurity
      configuration:
        apiVersion: pod-security.admission.config.k8s.io/v1
        kind: PodSecurityConfiguration
        defaults: {enforce: restricted}
