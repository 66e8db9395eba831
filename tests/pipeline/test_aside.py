import os
import signal
import sys
import time

import pytest

from analyzer.pipeline.aside import aside

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="callpath forks only on Linux")


@pytest.mark.parametrize("may_fork", [True, False])
def test_the_work_is_done_in_a_child_only_if_allowed(may_fork):
    with aside(lambda: (os.getpid(), "x" * 1_000_000), may_fork) as result:
        process, text = result()
    assert (process != os.getpid(), len(text)) == (may_fork, 1_000_000)


def test_a_killed_child_leaves_the_work_to_its_parent():
    parent = os.getpid()
    with aside(lambda: "here" if os.getpid() == parent else os.kill(os.getpid(), signal.SIGKILL), True) as result:
        assert result() == "here"


def test_an_error_in_the_work_is_raised_in_the_parent():
    with aside(lambda: 1 // 0, True) as result, pytest.raises(ZeroDivisionError):
        result()


def test_a_child_does_not_outlive_an_error_in_the_parent():
    with pytest.raises(KeyError), aside(lambda: time.sleep(3600), True):
        raise KeyError
