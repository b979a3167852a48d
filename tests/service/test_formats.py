"""What an earlier lacis stored opens whole. Each folder in tests/fixtures was written once, and never changes."""

import base64
import json
from pathlib import Path

import pandas as pd
import pytest

import lacis
from lacis.errors import CancelledError
from tests.service.harness import run_lacis

FORMATS = sorted((Path(__file__).parents[1] / "fixtures").glob("format-*"))
each_format = pytest.mark.parametrize("stored", FORMATS, ids=lambda folder: folder.name)


def assert_whole(result, folder):
    """The tables that were written beside a result are its truth."""
    assert f"with lacis {json.loads((folder / 'result.json').read_text())['lacis']}" in result.methods()
    files = list(folder.glob("*.csv"))
    assert files
    for file in files:
        table = result.tables()[file.stem]
        saved = pd.read_csv(file, dtype=table.dtypes.to_dict())
        pd.testing.assert_frame_equal(table[saved.columns].reset_index(drop=True), saved, check_column_type=False)


@each_format
@pytest.mark.parametrize("kind", ["idtm", "ldbn"])
def test_a_saved_folder_opens(stored, kind):
    assert_whole(lacis.load(stored / kind), stored / kind)


@each_format
def test_redis_records_open_and_unfinished_jobs_go_on(stored, cluster):
    snapshot = json.loads((stored / "redis.json").read_text())
    cluster.start_redis()
    for command in snapshot["commands"]:
        cluster.redis.execute_command(*(w if isinstance(w, str) else base64.b64decode(w["base64"]) for w in command))
    client, ids = lacis.Client(cluster.start_worker().start_api().address), snapshot["ids"]
    assert int(cluster.redis.get("lacis:format")) == len(FORMATS)  # which keeps an earlier lacis out
    for kind in ("idtm", "ldbn"):
        assert_whole(client.job(ids[kind]).result(), stored / kind)
    with pytest.raises(CancelledError):
        client.job(ids["cancelled"]).result()
    assert {place: fit.types for place, fit in client.batch(ids["queued batch"]).results()} == {0: 2, 1: 2}
    for job in list(client.jobs()):
        client.job(job.id).delete()
    assert not cluster.job_keys()


def test_a_later_format_is_refused(cluster):
    cluster.start_redis().redis.set("lacis:format", 999)
    api = run_lacis("serve", "--listen", cluster.address, "--redis", cluster.url)
    assert (api.returncode, "format 999, from a later lacis" in api.stderr) == (1, True)
