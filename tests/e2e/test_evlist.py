import os

import pytest

from perfdata import ATTR_FLAGS, Read, Recording, Sample
from tools import perch, perf, perf_record


def without_tip(text):
    return [line for line in text.splitlines() if not line.startswith("# Tip")]


@pytest.fixture(scope="module")
def mixed(tmp_path_factory):
    return perf_record(tmp_path_factory.mktemp("evlist") / "perf.data", "-g", "-e",
                       "pair{cpu-clock,page-faults/period=7/},sched:sched_switch,task-clock:u",
                       "true")


@pytest.mark.parametrize("flags", ["", "-v", "-g", "-F", "-F -v", "--trace-fields",
                                   "-F --trace-fields", "-v --trace-fields"])
def test_matches_perf(mixed, flags):
    ours = without_tip(perch("evlist", *flags.split(), "-i", mixed).stdout)
    assert len(ours) >= 3
    assert ours == without_tip(perf("evlist", *flags.split(), "-i", mixed).stdout)


def test_tip_is_given_only_for_unlisted_fields(mixed):
    assert "--trace-fields" in perch("evlist", "-i", mixed).stdout
    assert "Tip" not in perch("evlist", "--trace-fields", "-i", mixed).stdout


def full_attr(order):
    recording = Recording(order)
    flags = {flag.split(":")[0]: 1 for flag in ATTR_FLAGS.split() if "defer" not in flag}
    recording.event("full", **flags, config=0x1234, sample_period=99,
                    sample_type=sum(Sample) - Sample.TRANSACTION, read_format=sum(Read),
                    wakeup_events=2, bp_type=3, config1=4, config2=5, branch_sample_type=2**19 - 1,
                    sample_regs_user=6, sample_stack_user=8, clockid=-9, sample_regs_intr=10,
                    aux_watermark=11, sample_max_stack=12, aux_sample_size=13, sig_data=14)
    return recording.save()


def test_every_member_of_the_attr_in_either_byte_order():
    expected = perf("evlist", "-v", "-i", full_attr("<")).stdout
    assert "sig_data: 14" in expected
    for order in "<>":
        assert perch("evlist", "-v", "-i", full_attr(order)).stdout == expected


def test_bits_that_perf_leaves_out():
    recording = Recording()
    recording.event(sample_type=Sample.TRANSACTION + 2**40, defer_callchain=1)
    assert "sample_type: TRANSACTION|0x10000000000, sample_id_all: 1, defer_callchain: 1" in \
        perch("evlist", "-v", "-i", recording.save()).stdout


def test_pipe_on_standard_input():
    events = "{cpu-clock/name=ticks/,page-faults},sched:sched_switch"
    piped = perf("record", "-q", "--no-bpf-event", "-o", "-", "-e", events, "true", text=False)
    listed = perch("evlist", "-g", input=piped.stdout, text=False).stdout.decode()
    assert without_tip(listed) == ["{ticks,page-faults}", "sched:sched_switch"]


def test_names_stay_text():
    recording = Recording()
    recording.event("red\x1b[31m\n")
    assert perch("evlist", "-i", recording.save()).stdout == "red\\x1b[31m\\x0a\n"


def test_groups_cannot_be_detailed(mixed):
    result = perch("evlist", "-g", "-v", "-i", mixed, check=False)
    assert result.returncode == 129 and "--group" in result.stderr


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can give a file away")
def test_another_users_file_needs_force():
    recording = Recording()
    recording.event()
    path = recording.save()
    os.chown(path, 12345, 12345)
    result = perch("evlist", "-i", path, check=False)
    assert result.returncode == 1 and "-f" in result.stderr
    assert perch("evlist", "-f", "-i", path).stdout == "cpu-clock\n"
