version: v2
lint:
  use: [STANDARD]
  except:
    # A plain call takes and gives the same messages as the stream.
    - RPC_REQUEST_RESPONSE_UNIQUE
    - RPC_REQUEST_STANDARD_NAME
    - RPC_RESPONSE_STANDARD_NAME
    # Codes are read by people, in JSON and in logs.
    - ENUM_VALUE_PREFIX
breaking:
  use: [FILE]
