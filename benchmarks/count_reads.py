"""CPU time and memory of `cnseg count-reads` beside `samtools view -c`, on generated paired reads."""

import argparse
import subprocess
import sys
import tempfile
from pathlib import Path

from measuring import CNSEG, header, measure, row

from cnseg.simulation.reads import Library, random_genome, write_bam

CHROMOSOMES, LENGTH = 20, 5_000_000
#: Primary reads that are no duplicates and map well, each pair by its first read.
FILTERS = ("-q", "20", "-F", "0xF84")


def generate(folder: Path, reads: int) -> None:
    genome = random_genome({f"chr{number + 1}": LENGTH for number in range(CHROMOSOMES)}, seed=1)
    write_bam(genome, Library("benchmark", reads // 2, gc_bias=0.3), folder / "reads.bam", seed=1)
    targets = (f"{name}\t{start}\t{start + 200}\n" for name in genome for start in range(0, LENGTH, 500))
    (folder / "targets.bed").write_text("".join(targets))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--reads", type=int, default=5_000_000)
    parser.add_argument("--repeats", type=int, default=3, help="the fastest run of each command is reported")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        generate(folder, arguments.reads)
        bam, counts = folder / "reads.bam", folder / "counts.tsv"
        ours = (*CNSEG, "count-reads", bam, "--output", counts)
        commands = {
            "samtools view -c": ("samtools", "view", "-c", *FILTERS, bam),
            "count-reads, 200,000 targets": (*ours, "--targets", folder / "targets.bed"),
            "count-reads, two threads": (*ours, "--threads", "2"),
            "count-reads": ours,
        }
        best = {label: min(measure(*command) for _ in range(arguments.repeats)) for label, command in commands.items()}
        counted = sum(int(line.split("\t")[4]) for line in counts.read_text().splitlines()[1:])
        if counted != (expected := int(subprocess.check_output(commands["samtools view -c"]))):
            sys.exit(f"count-reads counted {counted} reads and samtools {expected}")
    header("command", "CPU s", "times samtools'", "wall s", "peak MB")
    for label, cost in best.items():
        row(label, cost.cpu, cost.cpu / best["samtools view -c"].cpu, cost.wall, round(cost.memory))


if __name__ == "__main__":
    main()
