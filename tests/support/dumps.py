"""Takes apart what `report -D` and `report --stats` print, perch's or perf's."""
import csv
import re

from tools import perch

HEADING = re.compile(r"\n(?:0x[0-9a-f]+|0)@.* \[0x[0-9a-f]+\]: event: \d+\n")


def dumped_records(dump):
    """(lines of bytes, decoded text) for each record, in order."""
    blocks = HEADING.split(dump.split("\nAggregated stats:")[0])[1:]
    return [tuple(part.rstrip("\n") for part in block.split("\n\n", 1)) for block in blocks]


def decoded(dump, *types):
    """The text of the records of the given types, from the name of the type on."""
    texts = (text.partition("PERF_RECORD_")[2] for _, text in dumped_records(dump))
    return [text for text in texts if re.match(r"\w+", text)[0] in types]


def counts(stats):
    """The number of records of each type."""
    return {name: int(count)
            for name, count in re.findall(r"^ *(\w+) events: +(\d+)  \(", stats, re.M)}


def sample_count(path, tool=perch, **options):
    return counts(tool("report", "--stats", "-i", path, **options).stdout).get("SAMPLE", 0)


def corpus_index(corpus):
    with open(corpus / "index.tsv") as index:
        return list(csv.DictReader(index, delimiter="\t"))


def readable_by_perf(corpus):
    return [corpus / row["file"] for row in corpus_index(corpus)
            if row["perf_6.1_reads_it"] == "yes"]
