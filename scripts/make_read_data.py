"""Write test-data/reads/: a made-up genome with genes and targets, and a tumour and a normal with unequal GC bias."""

from pathlib import Path

from cnseg.simulation.reads import Library, random_genome, write_bam, write_fasta

FOLDER = Path(__file__).parent.parent / "test-data" / "reads"
LENGTHS = {f"chr{number}": 300_000 for number in range(1, 9)}
PURITY = 0.6
EVENTS = [
    ("chr1", 150_000, 300_000, 3),
    ("chr2", 100_000, 140_000, 12),
    ("chr3", 0, 300_000, 1),
    ("chr5", 0, 120_000, 4),
    ("chr6", 180_000, 230_000, 0),
    ("chr8", 0, 160_000, 1),
]
GENES = [
    ("GAIN1", "chr1", 200_000, 220_000),
    ("AMP1", "chr2", 110_000, 130_000),
    ("LOSS1", "chr3", 50_000, 70_000),
    ("QUIET1", "chr4", 140_000, 160_000),
    ("DEL1", "chr6", 195_000, 215_000),
]
#: Single reads without their bases keep each file under 1 MB.
FRAGMENTS = 160_000


def main() -> None:
    FOLDER.mkdir(exist_ok=True)
    genome = random_genome(LENGTHS, seed=1)
    write_fasta(genome, FOLDER / "genome.fa.gz")
    tumour = Library("tumour", FRAGMENTS, EVENTS, PURITY, gc_bias=0.4, paired=False, bases=False)
    write_bam(genome, tumour, FOLDER / "tumour.bam", seed=2)
    write_bam(
        genome, Library("normal", FRAGMENTS, gc_bias=0.1, paired=False, bases=False), FOLDER / "normal.bam", seed=3
    )
    genes = [f"{gene}\t{chrom}\t{start + 1}\t{end}\n" for gene, chrom, start, end in GENES]
    (FOLDER / "genes.tsv").write_text("symbol\tchromosome\tstart\tend\n" + "".join(genes))
    exons = [
        f"{chrom}\t{at}\t{at + 1000}\t{gene}\n" for gene, chrom, start, end in GENES for at in range(start, end, 2000)
    ]
    (FOLDER / "targets.bed").write_text("".join(exons))


if __name__ == "__main__":
    main()
