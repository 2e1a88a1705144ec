version: v2
modules:
  - path: proto
    excludes:
      - proto/grpc
      - proto/released
lint:
  use:
    - STANDARD
breaking:
  use:
    - FILE
