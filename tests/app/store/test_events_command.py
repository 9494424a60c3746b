import subprocess
import time

import pytest
from typer.testing import CliRunner

from standwatch.app.cli import app
from standwatch.errors import StandwatchError, UsageError
from tests.app.store.alerts import NOW, alert, finished
from tests.running import COMMAND


def events(*arguments):
    return CliRunner().invoke(app, ["events", *map(str, arguments)], catch_exceptions=False)


@pytest.fixture
def folder(store):
    store.judge(finished(store, alert(0, "hall", began=1e9)).id, "false")
    finished(store, alert(1, "yard\x1b[2J", "clap", "S3", began=time.time() - 3 * 3600))
    store.add(alert(2, "hall", began=time.time() - 60))
    return store.media.store


@pytest.mark.parametrize(
    ("flags", "times"),
    [
        ("", [0, 1, 2]),
        ("--camera hall", [0, 2]),
        ("--kind clap --kind fall", [1]),
        ("--level s3", [1]),
        ("--since 2h", [2]),
        ("--since 2001-09-09T01:46:40Z --until 2.5h", [0, 1]),
        ("--until 2001-09-09T03:46:40+02:00", []),
        ("--since 2002-01-01", [1, 2]),
        ("--open", [2]),
        ("--verdict false", [0]),
    ],
)
def test_filters(folder, flags, times):
    _, *rows = events("--store", folder, "--csv", *flags.split()).stdout.splitlines()
    assert [int(row.split(",")[6]) for row in rows] == times


def test_the_table_is_plain_text_and_a_config_finds_the_store(folder):
    (config := folder.parent / "site.yaml").write_text("fps: 10")
    title, first, second, third = events("--config", config).stdout.splitlines()
    assert title.index("WHY") == first.index("'wave' for 1.0 s")
    assert "cleared, false" in first and "yard\\x1b[2J" in second and " open " in third
    (config := folder / "site.yaml").write_text("store: {path: .}")
    missed = events("--config", config, "--camera", "hal")
    assert "did you mean 'hall'?" in missed.output and "No alerts match." in missed.output


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("--json --csv", "only one"),
        ("--since yesterday", "not a time"),
        ("--since 1h --until 2h", "not before"),
        ("--level 3", "S1, S2 or S3"),
    ],
)
def test_wrong_flags_are_named(folder, flags, message):
    with pytest.raises(UsageError, match=message):
        events("--store", folder, *flags.split())


def test_a_folder_that_is_no_store_is_not_made_one(tmp_path):
    for folder in tmp_path, tmp_path / "typo":
        with pytest.raises(UsageError, match="holds no store"):
            events("--store", folder)
    assert not any(tmp_path.iterdir())


def test_a_data_set_needs_a_new_folder_and_something_to_teach(folder, tmp_path):
    with pytest.raises(UsageError, match="not empty"):
        events("--store", folder, "--dataset", folder)
    with pytest.raises(StandwatchError, match="nothing to train on"):
        events("--store", folder, "--dataset", tmp_path / "data")


def test_json_is_the_very_line_and_a_closed_pipe_is_no_error(store):
    with store.database.transaction():
        first, *_ = [finished(store, alert(t, "brücke", began=NOW + 0.1234)) for t in range(1000)]
    command = [*COMMAND, "events", "--store", store.media.store, "--json"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        assert process.stdout.readline() == f"{first.to_json()}\n".encode()
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 0)
