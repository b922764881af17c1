import pytest
from house_rules import ThreadSynchronize

from portfix.testing import run, verify_example


@pytest.mark.parametrize("example", ThreadSynchronize.examples)
def test_example(example):
    verify_example(ThreadSynchronize, example)


def test_a_branch_for_nvidia_alone_is_left():
    assert not run(ThreadSynchronize, "#ifdef __NVCC__\nvoid f() { cudaThreadSynchronize(); }\n#endif\n").findings
