version: v2
lint:
  use: [STANDARD]
  # Google's API conventions: long-running methods all return an Operation, and a Get returns the resource.
  except: [RPC_REQUEST_RESPONSE_UNIQUE, RPC_REQUEST_STANDARD_NAME, RPC_RESPONSE_STANDARD_NAME]
  ignore: [google]
