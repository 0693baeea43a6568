version: v2
lint:
  use: [STANDARD]
  except:
    # The operators' messages share the package on the wire, but games need not compile them.
    - PACKAGE_SAME_GO_PACKAGE
    # A single call takes and gives the same messages as a round.
    - RPC_REQUEST_RESPONSE_UNIQUE
    - RPC_REQUEST_STANDARD_NAME
    - RPC_RESPONSE_STANDARD_NAME
    # Codes are read by people, in JSON and in logs.
    - ENUM_VALUE_PREFIX
breaking:
  use: [FILE]
