"""perch diff: against perf, and what it adds: time, noise and matching across builds."""
import random
import re
import shutil
from pathlib import Path

import pytest

from binaries import BASE, build_id, needs, new_recording, offset_of, to_offsets
from perfdata import USUAL_FIELDS, Feature, Sample
from recording import needs_root, record
from tools import compile_program, perch, perf, run

MILLISECOND = 10**6
START = 10**9
COUNTS = {
    "a": {"alpha": 300, "beta": 410, "gamma_ray": 120, "epsilon": 7},
    "b": {"alpha": 530, "beta": 400, "delta": 45, "epsilon": 3},
    "c": {"alpha": 100, "gamma_ray": 135, "delta": 11, "main": 2},
}


def symbols_of(path):
    found = re.findall(r"^(\w+) [tT] (.*)$", run("nm", path).stdout, re.M)
    offsets = to_offsets(path, [int(address, 16) for address, _ in found])
    return dict(zip([name for _, name in found], offsets))


def save(path, program, counts, period=MILLISECOND, **attr):
    """A recording with so many samples in each function, or at each offset, a millisecond apart."""
    recording = new_recording(**{"sample_type": USUAL_FIELDS | Sample.CPU, "sample_period": period,
                                 **attr})
    recording.comm(Path(program).name[:15])
    recording.mmap2(str(program), BASE, 1 << 24, build_id=build_id(program))
    offsets = symbols_of(program) if any(isinstance(key, str) for key in counts) else {}
    places = [offsets.get(key, key) for key, count in counts.items() for _ in range(count)]
    random.Random(path).shuffle(places)
    for index, offset in enumerate(places):
        recording.sample(ip=BASE + offset, period=period, time=START + index * MILLISECOND,
                         cpu=index % 3)
    recording.features[Feature.NRCPUS] = recording.pack("II", 3, 3)
    recording.features[Feature.SAMPLE_TIME] = recording.words(
        START, START + (len(places) - 1) * MILLISECOND)
    return recording.save(path=path)


def table(*words, **options):
    """From each row's last key to its other cells, by their headings."""
    lines = perch("diff", "-t", ";", *words, **options).stdout.splitlines()
    headings = [cell.strip("# ") for cell in next(line for line in lines if ";" in line).split(";")]
    rows = [dict(zip(headings, map(str.strip, line.split(";"))))
            for line in lines if line and line[0] != "#"]
    return {row[headings[-2]].removeprefix("[.] "): row for row in rows}


def column(rows, heading):
    return {name: row[heading] for name, row in rows.items()}


def program_of(path, *names):
    """Builds functions with these linker names."""
    source = Path(f"{path}.c").resolve()
    source.write_text("volatile int sink;\nint main(void) { return 0; }\n" + "".join(
        f'void f{number}(void) __asm__("\\"{name}\\"");\n'
        f'void f{number}(void) {{ sink = {number}; }}\n'
        for number, name in enumerate(names)))
    return compile_program(source, Path(path).resolve())


@pytest.fixture(scope="module")
def program(tmp_path_factory):
    return compile_program("functions.c", tmp_path_factory.mktemp("diff") / "program")


@pytest.fixture
def files(program):
    for name, counts in COUNTS.items():
        save(name, program, counts)


@pytest.mark.parametrize("words", [
    "a b", "b a", "a b c", "c a b -o 2", "a b c -o 0", "a b -c delta", "a b c -c delta -p",
    "a b -c ratio -F -p", "a b c -c ratio", "a b -c wdiff:2,3 -F", "a b -F", "a b -q",
    "a b -t , -p -F", "a b -t , -c ratio", "a b -s sym", "a b -s comm,dso", "a b -s srcline",
    "a b -S alpha,beta", "a b -S alpha,beta --percentage relative", "a b -S alpha",
    "a b -d program", "a b -C program", "a b --cpu 1", "a b --pid 100", "a b --tid 100",
    "a b --time 0%-50%", "a b --time 1.1,1.5:1.2,", "a b --time 1.1,1.5",
])
def test_the_text_is_perfs(files, words):
    ours = perch("diff", "--no-noise", *words.split()).stdout
    theirs = perf("diff", *words.split()).stdout
    assert len(ours.split("\n")) > 1
    assert [*map(str.rstrip, ours.splitlines())] == [*map(str.rstrip, theirs.splitlines())]


def test_marks_only_add_to_the_ends_of_lines(files):
    marked, plain = (perch("diff", "a", "b", "c", *words).stdout for words in ([], ["--no-noise"]))
    assert "[.] epsilon  (noise/1/2)\n" in marked and "[.] beta\n" in marked
    assert re.sub(r"  \(noise[/\d]*\)$", "", marked, flags=re.M) == plain


def test_the_usual_files_and_the_config(files):
    expected = perch("diff", "a", "b").stdout
    shutil.copy("a", "perf.data.old")
    assert perch("diff", "b").stdout == expected
    shutil.copy("b", "perf.data")
    assert perch("diff").stdout == expected
    Path("config").write_text("[diff]\ncompute = ratio\norder = 0\n")
    configured = {"PERF_CONFIG": "config"}
    assert perch("diff", env=configured).stdout == perch("diff", "-c", "ratio", "-o", 0).stdout
    assert perch("diff", "-c", "delta-abs", "-o", 1, env=configured).stdout == expected


def test_the_last_time_range_holds_for_the_further_files(files):
    assert table("a", "b", "c", "--time", "1.1,:1.05,") == table("a", "b", "c", "--time",
                                                                 "1.1,:1.05,:1.05,")


def test_baseline_only_keeps_the_shares_that_the_deltas_are_of(files):
    rows = table("a", "b")
    assert table("a", "b", "-b") == {name: rows[name] for name in ("alpha", "beta", "epsilon")}


def test_time_shows_that_only_one_function_slowed(program):
    save("old", program, {"alpha": 1000, "beta": 1000, "gamma_ray": 50})
    save("new", program, {"alpha": 1400, "beta": 1010})
    assert table("old", "new")["beta"]["Delta Abs"] == "-6.87%"
    rows = table("old", "new", "-c", "time")
    assert [[name, row["Base time"], row["Time"], row["Delta time"], row["Noise"]]
            for name, row in rows.items()] == [
                ["alpha", "1000.00ms", "1400.00ms", "+400.00ms", ""],
                ["gamma_ray", "50.00ms", "0.00ms", "-50.00ms", ""],
                ["beta", "1000.00ms", "1010.00ms", "+10.00ms", "(noise)"]]
    assert "# Total time: 2050.00ms, 2410.00ms\n" in perch("diff", "old", "new", "-ctime").stdout


def test_time_does_not_depend_on_the_rate(program):
    save("old", program, {"alpha": 400})
    save("new", program, {"alpha": 1600}, period=MILLISECOND // 4)
    row = table("old", "new", "-c", "time")["alpha"]
    assert (row["Delta time"], row["Noise"]) == ("+0.00ms", "(noise)")


def test_cycles_give_time_only_at_a_frequency(program):
    cycles = {"name": "cycles", "type": 0, "config": 0}
    for name, count in ("old", 100), ("new", 300):
        save(name, program, {"alpha": count}, period=777, sample_period=500, freq=1, **cycles)
    assert table("old", "new", "-c", "time")["alpha"]["Delta time"] == "+400.00ms"
    save("new", program, {"alpha": 300}, period=777, **cycles)
    result = perch("diff", "old", "new", "-c", "time", check=False)
    assert result.returncode == 1 and "needs a clock event" in result.stderr


@pytest.mark.parametrize("method", ["delta", "ratio", "time", "wdiff:1,1"])
def test_chance_is_marked_and_a_real_change_is_not(method):
    names = [f"function_{number}" for number in range(200)]
    program, draw = program_of("program", *names), random.Random(1)
    weights = [1 / (rank + 1) for rank in range(len(names))]
    counts = []
    for _ in range(2):
        drawn = draw.choices(names, weights, k=6000)
        counts.append({name: drawn.count(name) for name in names})
    counts[1]["function_9"] *= 2
    save("old", program, counts[0])
    save("new", program, counts[1])
    real = {name for name, mark in column(table("old", "new", "-c", method), "Noise").items()
            if not mark}
    assert "function_9" in real and len(real) <= 3


def test_counts_of_every_event_have_no_noise(program):
    faults = {"name": "page-faults", "config": 2, "period": 1}
    save("old", program, {"alpha": 10}, **faults)
    save("new", program, {"alpha": 11}, **faults)
    row = table("old", "new", "-c", "wdiff:1,1")["alpha"]
    assert (row["Weighted diff"], row["Noise"]) == ("1", "")


@needs_root
def test_one_longer_wait_is_no_noise_in_wall_time():
    for seconds in 0.05, 1:
        record("--off-cpu", "-e", "cpu-clock", "sleep", seconds, output=f"{seconds}.data")
    row = table("0.05.data", "1.data", "-c", "time", "--profile", "wall", "-s", "comm")["sleep"]
    assert float(row["Time"][:-2]) > 900
    assert not row["Noise"] or float(row["Base time"][:-2]) > 800


def test_functions_match_across_suffixes_hashes_and_new_names():
    rust = "_ZN3app5parse17h{}E".format
    old = {"sum.isra.0": 10, "scan": 15, "scan.cold": 5, rust("0123456789abcdef"): 30, "gone": 1}
    new = {"fresh": 2, "scan.llvm.123": 40, rust("fedcba9876543210"): 60, "sum.constprop.2": 20}
    save("old", program_of("server", *old), old)
    save("new", program_of("patched-build-of-it", *new), new)
    for words in [], ["--no-demangle"], ["-s", "comm,dso,sym"], ["-s", "sym"]:
        ratios = column(table("old", "new", "-c", "ratio", *words), "Ratio")
        assert list(ratios.values()) == ["2.000000"] * 3 + ["N/A", ""]
    assert {"scan", "sum.isra.0"} < set(ratios)
    assert "# server is matched with patched-build-of-it in new\n" in perch("diff", "old",
                                                                            "new").stdout
    assert column(table("old", "new", "-s", "dso"), "Delta Abs") == {"server": "+0.00%"}
    assert len(table("old", "new", "-s", "dso", "--exact-names")) == 2
    assert len(table("old", "new", "-s", "sym", "--exact-names", "--no-demangle")) == 9


def test_unrelated_binaries_are_not_matched():
    old, new = {"compress": 90, "main": 10}, {"render": 90, "main": 10}
    save("old", program_of("packer", "compress"), old)
    save("new", program_of("viewer", "render"), new)
    assert set(table("old", "new", "-s", "dso")) == {"packer", "viewer"}


def test_nameless_code_matches_only_within_one_build(program):
    offset = offset_of(program, "alpha")
    for name in "libwork.so.1.2", "copy":
        run("strip", program, "-o", name)
    compile_program("functions.c", "libwork.so.1.3", "-s", "-Wl,--build-id=0x" + "12" * 20)
    for name in "libwork.so.1.2", "copy", "libwork.so.1.3":
        save(f"{name}.data", Path(name).resolve(), {offset: 10})

    def rows(other, *words):
        result = perch("diff", "-q", "libwork.so.1.2.data", f"{other}.data", *words)
        return result.stdout.count("\n")
    assert rows("copy") == 1
    assert rows("libwork.so.1.3") == 2
    assert rows("libwork.so.1.3", "-s", "dso") == 1


def test_real_recordings_of_a_rebuilt_program():
    record("-e", "cpu-clock:u", compile_program("work.c", Path("work").resolve()), 100, output="a")
    record("-e", "cpu-clock:u", "-g",
           compile_program("work.c", Path("faster").resolve(), "-O1"), 300, output="b")
    leaf = table("a", "b", "-c", "time")["leaf"]
    assert leaf["Shared Object"] == "work" and not leaf["Noise"]
    assert float(leaf["Time"][:-2]) > 1.5 * float(leaf["Base time"][:-2]) > 0
    periods = perch("report", "-i", "b", "-F", "period,sym", "-g", "none", "--no-children").stdout
    assert re.search(rf" {table('a', 'b', '-p')['leaf']['Period']} +\[.\] leaf\n", periods)


@needs("rustc")
def test_a_rust_program_built_twice():
    Path("app.rs").write_text("#[inline(never)] fn step() { println!(); }\nfn main() { step() }\n")
    for name in "ab":
        run("rustc", "app.rs", "-C", f"metadata={name}", "-o", f"app-{name}")
        program = Path(f"app-{name}").resolve()
        save(name, program, {next(each for each in symbols_of(program) if "3app4step" in each): 9})
    for words in [], ["--no-demangle"]:
        assert list(column(table("a", "b", *words), "Delta Abs").values()) == ["+0.00%"]


def test_names_stay_text():
    names = ["</script>", "a;b c", "'); DROP", "\033[31mred", "漢字"]
    program = program_of("program", *names)
    for name in "ab":
        save(name, program, dict.fromkeys(names, 3))
    assert set(table("a", "b")) == {"</script>", "a.b c", "'). DROP", "\\x1b[31mred", "漢字"}


def test_a_missing_event_is_pointed_out(files, program):
    save("faults", program, {"alpha": 5}, name="page-faults", config=2)
    assert "faults has no samples of cpu-clock" in perch("diff", "a", "faults").stderr


def test_dump_shows_each_file(files):
    assert perch("diff", "-D", "a", "c").stdout.count("PERF_RECORD_SAMPLE(") == 837 + 248


@pytest.mark.parametrize("words, complaint", [
    ("a missing", "cannot open missing"), ("a b -o 2", "from 0 to 1"),
    ("a b -c cycles", "not supported"), ("a b -c wdiff", "two positive weights"),
    ("a b -c wdiff:1,0", "two positive weights"), ("a b -c ratio:1", "only wdiff"),
    ("a b -c best", "is not delta"), ("a b -s overhead", "is not a key"),
    ("a b -s symbl", "symbol"), ("a b --time 1,2:1,2:1,2", "more than 2 files"),
])
def test_mistakes(files, words, complaint):
    result = perch("diff", *words.split(), check=False)
    assert result.returncode and complaint in result.stderr and not result.stdout
