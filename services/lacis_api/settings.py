"""What an operator can set on the API."""

from pathlib import Path

from pydantic import Field, PositiveInt

from lacis.records import Options


class Limits(Options):
    max_nodes: PositiveInt = 5_000_000
    """The most nodes in a graph."""
    max_edges: PositiveInt = 50_000_000
    """The most edges in a graph."""
    max_types: PositiveInt = 128
    """The largest Q."""
    max_memberships: PositiveInt = 16_000_000
    """The most nodes times Q, which sets the size of a result."""
    max_species: PositiveInt = 2000
    """The most species in a survey."""
    max_rows: PositiveInt = 1_000_000
    """The most rows in a survey."""
    max_starts: PositiveInt = 10_000
    """The most starts in a job."""
    max_message_mb: int = Field(16, ge=4, le=480)
    """The largest gRPC message. A larger job is sent in chunks."""
    max_upload_mb: int = Field(480, ge=1, le=480)
    """The largest job that may be sent in chunks."""
    max_queue: PositiveInt = 1_000_000
    """The most unfinished jobs."""


class ApiSettings(Limits):
    listen: str = Field("127.0.0.1:50051", pattern=r"^.+:\d{1,5}$", json_schema_extra={"metavar": "HOST:PORT"})
    """Where to serve gRPC. Beyond loopback it needs TLS and tokens, or --allow-insecure."""
    tls_cert: Path | None = None
    """A PEM certificate chain."""
    tls_key: Path | None = None
    """The certificate's PEM private key."""
    tokens: Path | None = None
    """A TOML file with a table for each user: its `token`, and perhaps a quota `max_jobs` of unfinished jobs."""
    allow_insecure: bool = False
    """Serve beyond loopback without both TLS and tokens."""
    allow_data_loss: bool = False
    """Accept a Redis that does not write each job to disk before it answers."""
    expire_after: float | None = Field(None, gt=0, le=1e10, json_schema_extra={"metavar": "SECONDS"})
    """Delete jobs at the latest this long after they end. By default they stay until deleted."""
    watch_disk: Path | None = None
    """A folder on Redis's disk. When that is nearly full, new jobs are refused. `lacis up` watches its own."""
    metrics_port: int | None = Field(None, ge=1, le=65535)
    """Serve Prometheus metrics on this port, on the same host as gRPC."""
