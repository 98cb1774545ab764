"""What a chromosome's name means, and the bundled human builds. Nothing is downloaded.

Every table is 0-based and half-open, names chromosomes by their keys, and is shared: don't edit it.
"""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cache, cached_property, lru_cache
from os import PathLike
from pathlib import Path
from typing import Any, Literal

import numpy as np
import pandas as pd
from pyarrow import csv

from cnseg.core.arrays import Bools, IntMatrix, Ints
from cnseg.errors import InputError
from cnseg.specs.shared import BUILDS

Kind = Literal["autosome", "X", "Y", "M", "unplaced"]
SEX_CHROMOSOMES: tuple[Kind, Kind] = ("X", "Y")

#: Where chromosomes are laid on one axis, number i starts at i times this, which is more than any one's length.
STRIDE = 1 << 38
#: With fewer autosomes than this the median may be the event itself, so the input's own zero is kept.
CENTRING_CHROMOSOMES = 5
#: More contigs than this are scaffolds.
MAX_CHROMOSOMES = 200

_DATA = Path(__file__).parent / "builds"
_SPAN = ["chrom", "start", "end"]
#: Start and end of PAR1 and PAR2 on X, then on Y.
_PAR = {
    "hg18": ((0, 2_709_520), (154_584_237, 154_913_754), (0, 2_709_520), (57_443_437, 57_772_954)),
    "hg19": ((60_000, 2_699_520), (154_931_043, 155_260_560), (10_000, 2_649_520), (59_034_049, 59_363_566)),
    "hg38": ((10_000, 2_781_479), (155_701_382, 156_030_895), (10_000, 2_781_479), (56_887_902, 57_217_415)),
}
#: Loci that lymphocytes rearrange: the chromosome, and the span in kb in hg38, hg19 and hg18.
_IMMUNE = {
    "IGK": ("2", (88_850, 90_240), (89_150, 90_280), (88_930, 89_920)),
    "TRG": ("7", (38_230, 38_370), (38_270, 38_410), (38_240, 38_380)),
    "TRB": ("7", (142_290, 142_820), (141_990, 142_520), (141_640, 142_230)),
    "TRA": ("14", (21_620, 22_560), (22_090, 23_030), (21_150, 22_100)),
    "IGH": ("14", (105_560, 107_044), (106_030, 107_350), (105_060, 106_369)),
    "IGL": ("22", (22_020, 22_930), (22_380, 23_270), (20_710, 21_600)),
}
#: The MHC on chromosome 6 and its polymorphic parts, in kb of hg19: HLA-F to J, HLA-C to MICA, C4, and DR to DQ.
_MHC, _HLA = (28_470, 33_450), ((29_690, 29_980), (31_230, 31_480), (31_945, 32_015), (32_400, 32_730))
_MHC_SHIFT = {"hg38": 32, "hg19": 0, "hg18": 108}
#: Centromeres, with their variable heterochromatin and the stalks of acrocentric chromosomes.
GAP_STAINS = ("acen", "gvar", "stalk")
#: These stain as variable, yet hold ordinary genes, CCNE1 among them.
_WITH_GENES = ("3q11.2", "19p12", "19q12")
_ACROCENTRIC = ("13p", "14p", "15p", "21p", "22p")
_HUMAN_NUMBERS = {"23": "X", "24": "Y", "25": "M"}
_KINDS: dict[str, Kind] = {"X": "X", "Y": "Y", "M": "M"}
#: Viruses, decoys, and alternative or unplaced contigs, whose coverage is no copy number of the cell.
_UNPLACED = re.compile(
    r"EBV|HS37D5|NC_(007605|012920).*|UN(_.*)?|HLA-.*|(GL|KI|KN|JH)\d{6}.*|.*_(ALT|RANDOM|FIX|DECOY|HAP\d)"
)


@lru_cache(maxsize=4096)
def chromosome_key(name: str) -> str:
    """Return the name by which two files' chromosomes are matched: `chr01`, `Chr1` and `1` all give `1`."""
    key = name.strip().upper().removeprefix("CHR")
    if accession := re.fullmatch(r"NC_0000(0[1-9]|1\d|2[0-4])\.\d+", key):
        return human_key(accession[1])
    return str(int(key)) if key.isdecimal() else "M" if key == "MT" else key


def human_key(name: str) -> str:
    """Return the key in a human genome, where 23, 24 and 25 are X, Y and M."""
    return _HUMAN_NUMBERS.get(key := chromosome_key(name), key)


def chromosome_order(names: Iterable[str]) -> list[str]:
    """Return the distinct names: numbers first, then X, Y and M, then the rest by name."""

    def rank(name: str) -> tuple[int, int, str]:
        key = chromosome_key(name)
        if key.isdecimal():
            return 0, int(key), name
        return (1, "XYM".index(key), name) if key in _KINDS else (2, 0, name)

    return sorted(set(names), key=rank)


def _read(name: str) -> pd.DataFrame:
    types = csv.ConvertOptions(column_types={"chrom": "string", "coding": "bool"})
    table = csv.read_csv(_DATA / name, csv.ReadOptions(use_threads=False), csv.ParseOptions(delimiter="\t"), types)
    return pd.DataFrame(table.to_pandas(use_threads=False))


@dataclass(frozen=True)
class Genome:
    """A human build or, without one, any genome; its tables then have no rows. Each is read when it is first used.

    `roman` says that the chromosomes are counted in Roman numerals past nine, so that X is ten, as in yeast.
    """

    build: str | None = None
    roman: bool = False

    @staticmethod
    def of(build: str | None, names: Iterable[str] = ()) -> "Genome":
        """Return the genome of a build, or else of a sample whose chromosomes have these names."""
        return _shared(build, build is None and "IX" in map(chromosome_key, names))

    def key(self, name: str) -> str:
        """Return the name by which a chromosome is matched in this genome."""
        return human_key(name) if self.build else chromosome_key(name)

    def kind(self, name: str) -> Kind:
        """Tell what a contig is."""
        key = self.key(name)
        if key in _KINDS and not (self.roman and key == "X"):
            return _KINDS[key]
        return "unplaced" if _UNPLACED.fullmatch(key) else "autosome"

    def are(self, names: Iterable[str], *kinds: Kind) -> Bools:
        """Tell which contigs are of these kinds."""
        return np.array([self.kind(name) in kinds for name in names], dtype=bool)

    @cached_property
    def cytobands(self) -> pd.DataFrame:
        """`chrom start end band stain`. The stain `acen` marks the centromere."""
        return _read(f"{self.build or 'hg38'}.cytobands.tsv").iloc[: None if self.build else 0]

    @cached_property
    def sizes(self) -> dict[str, int]:
        """Each chromosome's length, in order."""
        return dict(zip(self.cytobands["chrom"].tolist(), self.cytobands["end"].tolist(), strict=True))

    @cached_property
    def arms(self) -> pd.DataFrame:
        """`arm chrom start end acrocentric`. Arms meet in the centromere; an acrocentric one is all repeats."""
        bands = self.cytobands.assign(arm=self.cytobands["chrom"] + self.cytobands["band"].str[:1])
        arms = bands.groupby("arm", sort=False, as_index=False).agg({"chrom": "first", "start": "min", "end": "max"})
        return arms.assign(acrocentric=arms["arm"].isin(_ACROCENTRIC))

    @cached_property
    def par(self) -> pd.DataFrame:
        """`chrom start end` of the pseudoautosomal regions."""
        spans = _PAR[self.build] if self.build else ()
        return pd.DataFrame([(chrom, *span) for chrom, span in zip("XXYY", spans, strict=False)], columns=_SPAN)

    @cached_property
    def variable_loci(self) -> pd.DataFrame:
        """`chrom start end name` of what differs between healthy people or cells: immune loci and centromeres."""
        rows = [(*span, "centromere") for band in self._heterochromatin for span in self._between_genes(*band)]
        for name, (chrom, *spans) in _IMMUNE.items() if self.build else ():
            start, end = spans[BUILDS.index(self.build)]
            rows.append((chrom, 1000 * start, 1000 * end, name))
        return pd.DataFrame([*rows, *self._in_mhc(*_HLA)], columns=[*_SPAN, "name"])

    @cached_property
    def _heterochromatin(self) -> list[tuple[str, int, int]]:
        bands = self.cytobands
        rows = bands["stain"].isin(GAP_STAINS) & ~(bands["chrom"] + bands["band"]).isin(_WITH_GENES)
        return bands.loc[rows, _SPAN].to_numpy().tolist()

    @cached_property
    def _coding(self) -> dict[Any, IntMatrix]:
        if self.genes is None:
            return {}
        genes = self.genes[self.genes["coding"]]
        spans = genes[["start", "end"]].to_numpy(np.int64)
        return {key: spans[rows] for key, rows in genes.groupby("chrom").indices.items()}

    def _between_genes(self, chrom: str, start: int, end: int) -> Iterator[tuple[str, int, int]]:
        """Yield the parts of a span that hold no coding gene. Bands are coarse, and EPHA3 lies in a centromere's."""
        genes = self._coding.get(chrom, np.empty((0, 2), np.int64))
        for first, last in [*sorted(genes[(genes[:, 0] < end) & (genes[:, 1] > start)].tolist()), (end, end)]:
            if first > start:
                yield chrom, start, first
            start = max(start, last)

    def _in_mhc(self, *spans: tuple[int, int]) -> list[tuple[str, int, int, str]]:
        shifts = [_MHC_SHIFT[self.build]] if self.build else []
        return [("6", 1000 * (start + shift), 1000 * (end + shift), "HLA") for shift in shifts for start, end in spans]

    @cached_property
    def gaps(self) -> pd.DataFrame:
        """What short reads cannot measure without a normal: centromeres, and the MHC with its many haplotypes."""
        centromeres = [(*band, "centromere") for band in self._heterochromatin]
        return pd.DataFrame([*centromeres, *self._in_mhc(_MHC)], columns=[*_SPAN, "name"])

    @cached_property
    def genes(self) -> pd.DataFrame | None:
        """`chrom start end gene coding`. None for hg18."""
        name = f"{self.build}.genes.tsv"
        return _read(name) if (_DATA / name).exists() else None

    def limits(self, chrom: pd.Series) -> Ints:
        """Return the length of each row's chromosome, or the largest integer if it is not known."""
        names = pd.Categorical(chrom)
        limits = [self.sizes.get(self.key(name), np.iinfo(np.int64).max) for name in names.categories.tolist()]
        return np.array(limits, dtype=np.int64)[names.codes]


_shared = cache(Genome)


@cache
def gene_aliases() -> dict[str, tuple[str, ...]]:
    """Return the other names of each bundled gene. Several genes may share one."""
    table = _read("aliases.tsv")
    named = {gene: tuple(names.split("|")) for gene, names in zip(*table.to_numpy(object).T, strict=True)}
    return dict.fromkeys(_read("hg38.genes.tsv")["gene"].tolist(), ()) | named


def check_coordinates(
    table: pd.DataFrame, build: str | None, source: str | PathLike[str] | None, numbered: bool = False
) -> pd.DataFrame:
    """Return a `chrom start end` table with its ends clipped to the build, and refuse rows that start beyond it.

    Other contigs pass as they are, and so does everything when there is no build. A `numbered` table's index holds
    its rows' line numbers.
    """
    if build is None:
        return table
    limits = Genome.of(build).limits(table["chrom"])
    start, end = table["start"].to_numpy(), table["end"].to_numpy()
    if len(beyond := np.flatnonzero(start >= limits)):
        row = beyond[0]
        fitting = [other for other in BUILDS if (start < Genome.of(other).limits(table["chrom"])).all()]
        advice = (
            f"The coordinates fit {' and '.join(fitting)}: check --genome."
            if fitting
            else f"The coordinates fit none of {', '.join(BUILDS)}: leave --genome out, and give genes with --genes."
        )
        place = f"{table['chrom'].iloc[row]}:{start[row] + 1:,}"
        cause = f"{place} is beyond that chromosome's end in {build} ({limits[row]:,}). {advice}"
        raise InputError(cause, source, int(table.index[row]) if numbered else None)
    return table.assign(end=np.minimum(end, limits)) if (end > limits).any() else table
