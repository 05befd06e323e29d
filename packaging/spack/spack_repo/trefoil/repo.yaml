repo:
  namespace: trefoil
  api: v2.0
