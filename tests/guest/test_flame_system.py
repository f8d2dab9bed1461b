"""flame on whole CPUs."""
from pathlib import Path

import pytest

from tools import perch


@pytest.mark.parametrize("target", [["-a"], ["-C", "1"]])
def test_a_picture_of_whole_cpus_has_the_workload(work, target):
    perch("flame", *target, "-F", 100, "-o", "out.svg", "taskset", "-c", 1, work, 1000)
    assert "leaf" in Path("out.svg").read_text()
    assert [path.name for path in Path().iterdir()] == ["out.svg"]
