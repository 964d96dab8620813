import os
import signal
import stat
import subprocess
import sys

import pytest

from essaymark import EssaymarkError, Options, score_file, streaming, train, write_table
from essaymark.cli.console import progress_bars
from essaymark.workers import LocalPool, WorkersLostError

# Says when some parts are done, and waits to be killed.
HALTING = """
import sys, time
from essaymark import score_file, streaming
streaming.PART_CHARACTERS, streaming.WRITTEN_ROWS = 5_000, 17
def halt(task, done, total):
    if task == sys.argv[1] and done > 60:
        print(flush=True)
        time.sleep(600)
score_file(*sys.argv[3:], review_share=0.5, workers=int(sys.argv[2]), progress=halt)
"""


@pytest.fixture
def essays(batch, tmp_path, small_parts):
    write_table(batch(150), tmp_path / "in.csv")
    return tmp_path / "in.csv"


def interrupt(essays, model, output, **choices):
    def stop(task, done, total):
        if done > 60:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        score_file(essays, model, output, progress=stop, **choices)
    return output.with_name(f".{output.name}.progress")


@pytest.mark.skipif(sys.platform == "win32", reason="needs SIGKILL")
@pytest.mark.parametrize(
    ("task", "workers", "name"), [("Scoring", 2, "out.csv"), ("Writing", 1, "out.parquet")]
)
def test_a_killed_run_resumes_to_the_same_bytes(essays, model_file, tmp_path, wait_for, task, workers, name):
    psutil, output = pytest.importorskip("psutil"), tmp_path / name
    line = [sys.executable, "-c", HALTING, task, str(workers), essays, model_file, output]
    with subprocess.Popen(line, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as run:
        try:
            assert run.stdout.readline()
            children = psutil.Process(run.pid).children(recursive=True)
            with pytest.raises(EssaymarkError, match="Another run"):
                score_file(essays, model_file, output)
        finally:
            run.send_signal(signal.SIGKILL)
    assert len(children) >= workers or workers == 1

    def ended(child):
        try:
            return child.status() == psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return True

    wait_for(lambda: all(map(ended, children)))
    assert not output.exists()
    resumed = score_file(essays, model_file, output, review_share=0.5).resumed
    assert resumed == 150 if task == "Writing" else 60 < resumed < 150
    assert sorted(each.name for each in tmp_path.iterdir()) == ["in.csv", name]
    assert score_file(essays, model_file, tmp_path / f"whole_{name}", review_share=0.5).resumed == 0
    assert output.read_bytes() == (tmp_path / f"whole_{name}").read_bytes()


def test_progress_is_private_and_holds_no_text(essays, model, tmp_path):
    kept = interrupt(essays, model, tmp_path / "out.csv")
    assert sys.platform == "win32" or stat.S_IMODE(kept.stat().st_mode) == 0o600
    assert b"school" in essays.read_bytes()
    assert not any(word in kept.read_bytes() for word in (b"school", b"e00001"))


@pytest.mark.parametrize("change", ["essay", "model", "guards", "column", "code"])
def test_a_changed_run_starts_again(essays, model, marked, tmp_path, monkeypatch, change):
    interrupt(essays, model, tmp_path / "out.csv")
    if change == "essay":  # with its size and time as they were
        before = essays.stat()
        essays.write_bytes(essays.read_bytes().replace(b"school", b"skhool", 1))
        os.utime(essays, ns=(before.st_atime_ns, before.st_mtime_ns))
    elif change == "model":
        model = train(marked.take(range(1, len(marked))))
    elif change == "code":
        monkeypatch.setattr(streaming, "identity", lambda: {"essaymark": "later"})
    choices = {"guards": {"options": Options(guards=False)}, "column": {"id": "none"}}.get(change, {})
    assert score_file(essays, model, tmp_path / "out.csv", **choices).resumed == 0


@pytest.mark.parametrize("damage", [lambda data: data[:-7], lambda data: data[:-99] + bytes(99) + data])
def test_a_damaged_part_is_scored_again(essays, model, tmp_path, damage):
    kept = interrupt(essays, model, tmp_path / "out.csv")
    whole = score_file(essays, model, tmp_path / "out.csv").resumed
    expected = (tmp_path / "out.csv").read_bytes()
    interrupt(essays, model, tmp_path / "out.csv")
    kept.write_bytes(damage(kept.read_bytes()))
    assert 0 < score_file(essays, model, tmp_path / "out.csv").resumed < whole
    assert (tmp_path / "out.csv").read_bytes() == expected


def test_a_mistyped_command_does_not_lose_the_progress(essays, model, tmp_path):
    interrupt(essays, model, tmp_path / "out.csv")
    with pytest.raises(EssaymarkError, match="no column"):
        score_file(essays, model, tmp_path / "out.csv", text="esay")
    assert score_file(essays, model, tmp_path / "out.csv").resumed > 60


def test_a_worker_that_dies_is_one_message():
    with pytest.raises(WorkersLostError, match="was killed"):
        list(LocalPool().map(os._exit, [(1,)], 2))


@pytest.mark.parametrize("to_file", [True, False])
def test_ctrl_c_says_whether_the_run_can_carry_on(essays, model, tmp_path, capsys, to_file):
    def stop(task, done, total):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt), progress_bars():
        score_file(essays, model, tmp_path / "out.csv" if to_file else list, progress=stop)
    assert (".out.csv.progress" in capsys.readouterr().err) == to_file
