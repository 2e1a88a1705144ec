version: v2
modules:
  - path: proto
    excludes:
      - proto/released
lint:
  use:
    - STANDARD
breaking:
  use:
    - FILE
