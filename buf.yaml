version: v2
modules:
  - path: proto
    excludes:
      - proto/grpc
lint:
  use:
    - STANDARD
breaking:
  use:
    - FILE
