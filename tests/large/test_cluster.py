"""A real scheduler and workers on loopback. The workers have a folder and a cache of their own."""

import json
import os
import shutil
import socket
import subprocess
import sys
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import essaymark
from essaymark import EssaymarkError, Options, evaluate, open_pool, score_essays, score_file, write_table
from essaymark.evaluation import fitting
from essaymark.evaluation.folds import Design
from essaymark.evaluation.settings import Analysis

distributed = pytest.importorskip("distributed")


class Cluster:
    def __init__(self, folder, stack, wait_for):
        self.folder, self.stack, self.wait_for = folder, stack, wait_for
        contact = folder / "scheduler.json"
        self.scheduler = self.start("dask_scheduler", "--port", "0", "--scheduler-file", contact)
        wait_for(lambda: contact.exists() and contact.read_text().rstrip().endswith("}"))
        self.address = json.loads(contact.read_text())["address"]
        self.client = stack.enter_context(distributed.Client(self.address, set_as_default=False))

    def start(self, program, *arguments, **variables):
        line = [sys.executable, "-m", f"distributed.cli.{program}", *arguments, "--host", "127.0.0.1"]
        line += ["--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
        variables = {**os.environ, "ESSAYMARK_CACHE": str(self.folder / "cache"), **variables}
        process = subprocess.Popen(line, cwd=self.folder, env=variables, stderr=subprocess.DEVNULL)
        self.stack.callback(process.wait)
        self.stack.callback(process.kill)
        return process

    def add_worker(self, **variables):
        count = len(self.client.nthreads())
        options = "--no-nanny", "--nthreads", "2", "--local-directory", self.folder
        worker = self.start("dask_worker", self.address, *options, **variables)
        self.wait_for(lambda: len(self.client.nthreads()) > count)
        return worker

    def kill(self, worker):
        count = len(self.client.nthreads())
        worker.kill()
        self.wait_for(lambda: len(self.client.nthreads()) < count)


@pytest.fixture(scope="module")
def cluster(tmp_path_factory, wait_for):
    with ExitStack() as stack:
        started = Cluster(tmp_path_factory.mktemp("cluster"), stack, wait_for)
        started.add_worker()
        yield started


@pytest.fixture
def pool(cluster):
    with open_pool(cluster.address) as pool:
        yield pool


def test_the_output_is_the_local_one_though_a_worker_is_killed(cluster, batch, model, tmp_path, small_parts):
    write_table(batch(400), path := tmp_path / "in.csv")
    victim, worked = cluster.add_worker(), []

    def kill_midway(task, done, total):
        if task == "Scoring" and done > 150 and not worked:
            worked.extend(cluster.client.run(lambda dask_worker: dask_worker.state.executed_count).values())
            victim.kill()

    score_file(
        path, model, tmp_path / "there.csv", cluster=cluster.address, review_share=0.5, progress=kill_midway
    )
    score_file(path, model, tmp_path / "here.csv", review_share=0.5)
    assert (len(worked), min(worked) > 0, len(cluster.client.nthreads())) == (2, True, 1)
    assert (tmp_path / "there.csv").read_bytes() == (tmp_path / "here.csv").read_bytes()
    assert list(cluster.client.run(lambda: len(essaymark.workers._held)).values()) == [0]


def test_essays_in_memory_keep_all_that_is_found(pool, marked, model):
    padded = replace(marked, marks={}, texts=[f"{text} {text}" for text in marked.texts])
    there, here = score_essays(padded, model, pool=pool), score_essays(padded, model)
    assert any(here.assessment.spans)
    assert there.assessment.spans == here.assessment.spans
    np.testing.assert_equal(there.table, here.table)


def test_folds_run_there_and_are_cached_here(pool, cluster, marked, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("ESSAYMARK_CACHE", str(tmp_path / "cache"))
    Path("weights.json").write_text('{"distinct_letters": 1.0}')  # which the workers do not have

    def run(**more):
        options, analysis = Options(settings={"prior_weights": "weights.json"}), Analysis(resamples=100)
        return evaluate(marked, options=options, design=Design(k=3), analysis=analysis, **more).to_json()

    expected = run(cache=False)
    monkeypatch.setattr(fitting, "train", lambda *_, **__: pytest.fail("It was fitted in this process."))
    assert run(pool=pool) == expected
    assert run() == expected
    assert not (cluster.folder / "cache" / "folds").exists()
    with open_pool(workers=2) as local:
        assert run(pool=local, cache=False) == expected


def test_a_mistake_on_a_worker_says_where_it_was(pool):
    with pytest.raises(EssaymarkError, match=r"On a worker of the cluster: .* does not exist"):
        list(pool.map(essaymark.read_essays, [("missing.csv",)], 1))


def test_a_worker_with_other_code_scores_nothing(pool, cluster, marked, model, tmp_path):
    ignored = shutil.ignore_patterns("__pycache__")
    other = shutil.copytree(Path(essaymark.__file__).parent, tmp_path / "essaymark", ignore=ignored)
    with (other / "calibration.py").open("a") as file:
        file.write("COVERAGE = 0.5\n")
    worker = cluster.add_worker(PYTHONPATH=str(tmp_path))
    try:
        with pytest.raises(EssaymarkError, match="Install the same essaymark"), open_pool(cluster.address):
            pass
        # It joined after this pool was opened.
        with pytest.raises(EssaymarkError, match="Install the same essaymark"):
            list(pool.map(os.getpid, [()] * 50, 2))
    finally:
        cluster.kill(worker)


def test_a_run_that_loses_its_scheduler_can_be_resumed(cluster, batch, model, tmp_path, small_parts):
    """The last to use the cluster."""
    write_table(batch(400), path := tmp_path / "in.csv")

    def kill_midway(task, done, total):
        if task == "Scoring" and done > 100:
            cluster.client.close()
            cluster.scheduler.kill()

    with pytest.raises(EssaymarkError, match="Lost the Dask scheduler"):
        score_file(path, model, tmp_path / "out.csv", cluster=cluster.address, progress=kill_midway)
    assert score_file(path, model, tmp_path / "out.csv").resumed > 100


def test_an_unreachable_scheduler_is_one_message(monkeypatch):
    monkeypatch.setattr("essaymark.cluster.CONNECT_SECONDS", 0.3)
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        for address in (f"tcp://127.0.0.1:{silent.getsockname()[1]}", "", "nonsense://"):
            with pytest.raises(EssaymarkError, match="Could not reach"), open_pool(address):
                pass


def test_a_missing_extra_is_one_message(monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    monkeypatch.delitem(sys.modules, "essaymark.cluster", raising=False)
    with pytest.raises(EssaymarkError, match=r"\[cluster\]"), open_pool("tcp://"):
        pass
