import io
import sys

from rich.progress import Progress

from essaymark.cli.console import progress_bars


class Terminal(io.StringIO):
    def isatty(self):
        return True


def test_a_task_that_comes_again_has_a_running_clock_and_no_blank_bar(monkeypatch):
    drawn, draw = [], Progress.make_tasks_table

    def watched(self, tasks):
        drawn.append([(task.description, task.finished) for task in tasks if task.visible])
        return draw(self, tasks)

    monkeypatch.setattr(Progress, "make_tasks_table", watched)
    monkeypatch.setattr(sys, "stderr", Terminal())
    monkeypatch.setenv("TERM", "xterm")
    with progress_bars() as progress:
        for done in (0, 1, 2, 0, 1):
            progress("Epochs", done, 2)
    assert {bar for frame in drawn for bar in frame} == {("Epochs", False)}
