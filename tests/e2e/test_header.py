"""report --header and --header-only."""
import pytest

from dumps import readable_by_perf
from perfdata import Feature, Recording
from tools import perch, perf, perf_record


def header(tool, path, *flags):
    return tool("report", "--header-only", *flags, "-i", path).stdout


@pytest.mark.parametrize("flags", [["-z"], ["-k", "mono"], ["--threads"],
                                   ["-e", "{cpu-clock,page-faults}"]], ids=" ".join)
def test_recordings_by_perf(flags):
    path = perf_record("perf.data", "-e", "task-clock", *flags, "echo", "it's")
    for detail in [], ["-I"]:
        assert header(perch, path, *detail) == header(perf, path, *detail)


def test_header_comes_before_the_report():
    path = perf_record("perf.data", "-e", "page-faults", "true")
    report = perch("report", "--stdio", "--header", "-i", path).stdout
    assert report.startswith(header(perch, path)) and "Overhead" in report


def test_corpus(corpus):
    differing = [path for path in readable_by_perf(corpus)
                 if header(perch, path, "-I") != header(perf, path, "-I")]
    # Its strings are not padded as perf assumes, so perf misses the ids of its cores.
    assert differing == [corpus / "quipper-weight_struct.data"]
    assert "# CPU 111: Core ID 30, Socket ID 1\n" in header(perch, differing[0], "-I")


def machine(order):
    """Features that the machine running the tests may not have."""
    recording = Recording(order)
    recording.event()
    pack, words, string, strings = (recording.pack, recording.words, recording.string,
                                    recording.strings)
    capabilities = pack("I", 2) + b"".join(map(string, ["branches", "32", "max_precise", "3"]))
    recording.features.update({
        Feature.NRCPUS: pack("II", 2, 1),
        Feature.TOTAL_MEM: words(2**33),
        Feature.CMDLINE: strings("perf", "record"),
        Feature.CPU_TOPOLOGY: (strings("0-1") + strings("0", "1") + pack("4I", 4, 0, 5, 1)
                               + strings("0", "1") + pack("II", 6, 7)),
        Feature.NUMA_TOPOLOGY: pack("IIQQ", 1, 3, 2000, 1000) + string("0-1"),
        Feature.BRANCH_STACK: b"",
        Feature.PMU_MAPPINGS: pack("II", 2, 4) + string("cpu") + pack("I", 9) + string("msr"),
        Feature.STAT: b"",
        Feature.CACHE: pack("6I", 1, 1, 2, 64, 8, 4) + b"".join(map(string, ["Data", "2K", "0"])),
        Feature.SAMPLE_TIME: words(1_500_000_000, 2_750_001_000),
        Feature.MEM_TOPOLOGY: words(1, 1 << 27, 1, 0, 70, 70, 0b11101 | 1 << 63, 0b100001),
        Feature.CLOCKID: words(1),
        Feature.CPU_PMU_CAPS: capabilities,
        Feature.CLOCK_DATA: pack("IIQQ", 1, 4, 1_700_000_000_123_456_789, 5_000_000_006),
        Feature.HYBRID_TOPOLOGY: pack("I", 1) + string("cpu_atom") + string("1"),
        Feature.PMU_CAPS: pack("I", 1) + capabilities + string("cpu_atom"),
    })
    return recording


@pytest.mark.parametrize("order", "<>", ids=["little", "big"])
def test_built_features(order):
    path = machine(order).save()
    ours = header(perch, path, "-I")
    assert "#    0 [896M]: 0,2-4,63-64,69\n" in ours
    assert "# CPU 1: Core ID 5, Die ID 7, Socket ID 1\n" in ours
    assert ours == header(perf, path, "-I")


def test_built_pipe():
    path = machine("<").save("pipe")
    assert header(perch, path, "-I") == header(perf, path, "-I")


def test_clock_frequency_is_the_inverse_of_the_resolution():
    recording = machine("<")
    recording.features[Feature.CLOCKID] = recording.words(4000)
    assert "# clockid frequency: 0.25 MHz\n" in header(perch, recording.save())
