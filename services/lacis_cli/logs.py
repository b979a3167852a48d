"""The logs of the service's processes."""

import json
import logging
from datetime import UTC, datetime


class _Formatter(logging.Formatter):
    def __init__(self, *, as_json: bool) -> None:
        super().__init__()
        self._as_json = as_json

    def format(self, record: logging.LogRecord) -> str:
        fields = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname,
            "logger": record.name,
            "process": record.process,
            "job": getattr(record, "job", None),
            "message": super().format(record),
        }
        present = {name: value for name, value in fields.items() if value is not None}
        return json.dumps(present) if self._as_json else " ".join(map(str, present.values()))


def log_as(log_format: str) -> None:
    handler = logging.StreamHandler()
    handler.setFormatter(_Formatter(as_json=log_format == "json"))
    logging.basicConfig(handlers=[handler], force=True)
    ours = logging.getLogger("lacis")
    ours.handlers, ours.propagate = [], True
