"""How files are shared out among workers."""

import random
from pathlib import Path

import pytest

from portfix.workflows.batches import in_batches, new_start


def files(**counts):
    return [Path("/top", name, f"d{n // 3}", f"{n}.cu") for name, count in counts.items() for n in range(count)]


@pytest.mark.parametrize("seed", range(20))
def test_every_file_is_in_one_batch_and_no_batch_spans_two_large_projects(seed):
    choose = random.Random(seed).randint
    paths, most = files(app=choose(30, 90), app2=choose(30, 90), lib=choose(30, 90)), choose(1, 30)
    batches = in_batches(paths, most)
    assert [path for batch in batches for path in batch] == paths
    assert all(0 < len(batch) <= most for batch in batches)
    assert all(batch[0].parts[2] == batch[-1].parts[2] for batch in batches)


def test_one_large_folder_gives_full_batches():
    assert list(map(len, in_batches([Path(f"/{n}.cu") for n in range(25)], 10))) == [10, 10, 5]
    assert in_batches([], 10) == []


def test_the_second_worker_starts_at_the_second_project():
    batches = in_batches(files(app=200, lib=70), 7)
    assert batches[new_start(batches, [1] + [0] * (len(batches) - 1))][0] == Path("/top/lib/d0/0.cu")


@pytest.mark.parametrize("seed", range(5))
def test_each_new_start_is_free(seed):
    choose = random.Random(seed).randint
    batches = in_batches(files(app=choose(1, 90), lib=choose(1, 90)), 4)
    taken = [0] * len(batches)
    for _ in batches:
        taken[new_start(batches, taken)] += 1
    assert set(taken) == {1}
