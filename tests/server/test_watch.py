"""A change on disk is seen, however soon it comes."""

import time

from portfix.workspace.watch import Watch

SECOND = 1_000_000_000


def watch_that_began(monkeypatch, path, after_its_date):
    status = path.stat()
    monkeypatch.setattr(time, "time_ns", lambda: max(status.st_mtime_ns, status.st_ctime_ns) + after_its_date)
    return Watch()


def test_a_file_that_is_dated_a_tick_before_the_start_may_have_changed_after_it(tmp_path, monkeypatch):
    assert watch_that_began(monkeypatch, tmp_path, SECOND // 64).sees_a_change([str(tmp_path)])


def test_an_older_file_has_not_changed_until_it_is_written(tmp_path, monkeypatch):
    settings = tmp_path / "portfix.toml"
    settings.touch()
    watch = watch_that_began(monkeypatch, settings, SECOND)
    assert not watch.sees_a_change([str(settings)])
    settings.write_text("ignore = []")
    assert watch.sees_a_change([str(settings)])
