"""Write test-data/reads/: a made-up genome with genes and targets, and a tumour and a normal with unequal GC bias."""

from pathlib import Path

from cnseg.simulation.reads import Library, random_genome, random_snps, write_bam, write_fasta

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
#: So the alleles are in two further files, of reads captured at SNPs. They show LOH that no depth does.
SNP_SPACING, SNP_FRAGMENTS, NEUTRAL_LOH = 7000, 24_000, ("chr4", 0, 300_000, 2, 0)


def main() -> None:
    FOLDER.mkdir(exist_ok=True)
    genome = random_genome(LENGTHS, seed=1)
    write_fasta(genome, FOLDER / "genome.fa.gz")
    tumour = Library("tumour", FRAGMENTS, EVENTS, PURITY, gc_bias=0.4, paired=False, bases=False)
    write_bam(genome, tumour, FOLDER / "tumour.bam", seed=2)
    write_bam(
        genome, Library("normal", FRAGMENTS, gc_bias=0.1, paired=False, bases=False), FOLDER / "normal.bam", seed=3
    )
    snps = random_snps(genome, SNP_SPACING, seed=4)
    snps.drop(columns=["first", "second"]).to_csv(FOLDER / "snps.tsv", sep="\t", index=False)
    baits = [(snp.chrom, max(snp.position - 100, 0), snp.position + 100) for snp in snps.itertuples()]
    for seed, (name, events) in enumerate({"tumour": [*EVENTS, NEUTRAL_LOH], "normal": []}.items(), 5):
        captured = Library(name, SNP_FRAGMENTS, events, PURITY, targets=baits, enrichment=1e4, paired=False, snps=snps)
        write_bam(genome, captured, FOLDER / f"{name}-snps.bam", seed)
    genes = [f"{gene}\t{chrom}\t{start + 1}\t{end}\n" for gene, chrom, start, end in GENES]
    (FOLDER / "genes.tsv").write_text("symbol\tchromosome\tstart\tend\n" + "".join(genes))
    exons = [
        f"{chrom}\t{at}\t{at + 1000}\t{gene}\n" for gene, chrom, start, end in GENES for at in range(start, end, 2000)
    ]
    (FOLDER / "targets.bed").write_text("".join(exons))


if __name__ == "__main__":
    main()
