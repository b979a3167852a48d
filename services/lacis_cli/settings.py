"""The settings of the service's parts. Each comes from a flag, or else from the variable LACIS_<NAME>."""

import os
from pathlib import Path
from typing import Literal

from pydantic import Field, SecretStr

from lacis.records import Options
from lacis_api.settings import ApiSettings


class Logging(Options):
    log_format: Literal["text", "json"] = "text"
    """Logs go to standard error, as text or as a JSON object on each line."""


class Processes(Options):
    processes: int = Field(default_factory=lambda: os.cpu_count() or 1, ge=1)
    """Worker processes, each on one core. By default, one for each core."""


class RedisUrl(Options):
    redis: SecretStr = SecretStr("redis://127.0.0.1:6379")
    """The URL of Redis. If it holds a password, set LACIS_REDIS instead: other users can see flags."""


class ServeSettings(Logging, ApiSettings, RedisUrl):
    """`lacis serve`."""


class WorkerSettings(Logging, Processes, RedisUrl):
    """`lacis worker`."""


class UpSettings(Logging, ApiSettings, Processes):
    data_dir: Path = Path("lacis-data")
    """Where Redis keeps jobs and results."""
    max_memory_mb: int | None = Field(None, ge=8)
    """Redis's memory limit. By default, a quarter of this machine's memory."""
