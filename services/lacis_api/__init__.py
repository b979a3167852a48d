"""The gRPC API: validate, record, enqueue, answer."""
