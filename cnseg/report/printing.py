"""Drawings as the pages of a PDF, and those pages as PNG."""

import io
import struct
import threading
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from importlib.metadata import distribution

import numpy as np
import PIL.Image
import pypdfium2
from isal import isal_zlib
from numpy.typing import NDArray
from reportlab import rl_config
from reportlab.lib.utils import ImageReader
from reportlab.pdfbase import pdfdoc, pdfmetrics
from reportlab.pdfbase.ttfonts import TTFont
from reportlab.pdfgen.canvas import Canvas

from cnseg.core.workers import map_samples
from cnseg.report.drawing import Drawing, Image, Paths, Text

_FONTS, _DPI = ("DejaVuSans", "DejaVuSans-Bold"), 200


def _rgb(colour: str) -> str:
    return " ".join(f"{channel / 255:.4f}" for channel in bytes.fromhex(colour[1:]))


def _paths(canvas: Canvas, paths: Paths) -> None:
    """Write PDF's own operators, since a call for each of thousands of dots would be slow."""
    colour, outline = _rgb(paths.colour), paths.written("\n%g %g m", " %g %g l")
    stroked = f"{colour} RG {paths.width:g} w {int(paths.rounded)} J{outline} S"
    canvas.addLiteral(stroked if paths.width else f"{colour} rg{outline} f")


def _text(canvas: Canvas, text: Text) -> None:
    font = _FONTS[text.bold]
    before, below = text.anchor * pdfmetrics.stringWidth(text.text, font, text.size), 0.35 * text.size
    line = canvas.beginText()
    if text.upright:
        line.setTextTransform(0, -1, -1, 0, text.x + below, text.y + before)
    else:
        line.setTextTransform(1, 0, 0, -1, text.x - before, text.y + below)
    line.setFont(font, text.size)
    line.textOut(text.text)
    canvas.addLiteral(f"{_rgb(text.colour)} rg")
    canvas.drawText(line)


def _image(canvas: Canvas, image: Image) -> None:
    canvas.drawImage(ImageReader(PIL.Image.fromarray(image.pixels[::-1])), *image.box)


@contextmanager
def _binary_streams() -> Iterator[None]:
    """ReportLab would spell its streams in ASCII, which is slow and a quarter longer."""
    usual, rl_config.useA85 = rl_config.useA85, 0
    try:
        yield
    finally:
        rl_config.useA85 = usual


def _page(canvas: Canvas, drawing: Drawing) -> None:
    canvas.setPageSize((drawing.width, drawing.height))
    canvas.transform(1, 0, 0, -1, 0, drawing.height)
    for shape in drawing.shapes:
        match shape:
            case Paths():
                _paths(canvas, shape)
            case Text():
                _text(canvas, shape)
            case Image():
                _image(canvas, shape)
    canvas.showPage()
    page = canvas._doc.Pages.pages[-1]  # ReportLab's own compression would take half of a figure's time
    stated = pdfdoc.PDFDictionary({"Filter": pdfdoc.PDFArray([pdfdoc.PDFName("FlateDecode")])})
    page.Contents = pdfdoc.PDFStream(stated, isal_zlib.compress(page.stream.encode()))


@_binary_streams()
def pdf_of(drawings: Iterable[Drawing], title: str) -> bytes:
    """Return a PDF with a page for each drawing. Its text stays text, as journals ask, and it holds no clock time."""
    for font in _FONTS:
        path = distribution("matplotlib").locate_file(f"matplotlib/mpl-data/fonts/ttf/{font}.ttf")
        pdfmetrics.registerFont(TTFont(font, str(path)))
    canvas = Canvas(io.BytesIO(), invariant=True, pageCompression=True, initialFontName=_FONTS[0])
    canvas.setTitle(title)
    for drawing in drawings:
        _page(canvas, drawing)
    return canvas.getpdfdata()


def _png(pixels: NDArray[np.uint8]) -> bytes:
    """Rows go unfiltered: a drawing is mostly blank, and Pillow's search for a filter would take twice the time."""
    height, width, _ = pixels.shape
    rows = np.zeros((height, 1 + 3 * width), np.uint8)
    rows[:, 1:] = pixels.reshape(height, -1)
    chunks = (
        b"IHDR" + struct.pack(">IIBBBBB", width, height, 8, 2, 0, 0, 0),  # 8 bits each of red, green and blue
        b"pHYs" + struct.pack(">IIB", *[round(_DPI / 0.0254)] * 2, 1),  # pixels a metre
        b"IDAT" + isal_zlib.compress(rows.data),
        b"IEND",
    )
    framed = (struct.pack(">I", len(chunk) - 4) + chunk + struct.pack(">I", isal_zlib.crc32(chunk)) for chunk in chunks)
    return b"\x89PNG\r\n\x1a\n" + b"".join(framed)


def pngs_of(pdf: bytes, count: int, threads: int) -> Iterator[bytes]:
    """Yield the first pages of a PDF as PNG."""
    turn = threading.Lock()  # where the workers are threads, only one may be inside PDFium

    def render(number: int) -> bytes:
        options = {"scale": _DPI / 72, "rev_byteorder": True, "no_smoothimage": True}
        with turn, closing(document[number]) as page, closing(page.render(**options)) as bitmap:
            pixels = bitmap.to_numpy().copy()
        return _png(pixels)

    with pypdfium2.PdfDocument(pdf) as document:
        yield from map_samples(render, range(count), threads)
