"""Drawings as the pages of a PDF, and those pages as PNG."""

import io
from collections.abc import Iterable, Iterator
from importlib.metadata import distribution

import PIL.Image
import pypdfium2
from reportlab.lib.utils import ImageReader
from reportlab.pdfbase import pdfmetrics
from reportlab.pdfbase.ttfonts import TTFont
from reportlab.pdfgen.canvas import Canvas

from cnseg.core.workers import ordered_map
from cnseg.report.drawing import Drawing, Image, Paths, Text

_FONTS, _DPI = ("DejaVuSans", "DejaVuSans-Bold"), 200


def _paths(canvas: Canvas, paths: Paths) -> None:
    canvas.setFillColor(paths.colour)
    canvas.setStrokeColor(paths.colour)
    canvas.setLineWidth(paths.width)
    canvas.setLineCap(int(paths.rounded))
    canvas.addLiteral(paths.written("\n%g %g m", " %g %g l") + (" S" if paths.width else " f"))


def _text(canvas: Canvas, text: Text) -> None:
    font = _FONTS[text.bold]
    before, below = text.anchor * pdfmetrics.stringWidth(text.text, font, text.size), 0.35 * text.size
    line = canvas.beginText()
    if text.upright:
        line.setTextTransform(0, -1, -1, 0, text.x + below, text.y + before)
    else:
        line.setTextTransform(1, 0, 0, -1, text.x - before, text.y + below)
    line.setFont(font, text.size)
    line.setFillColor(text.colour)
    line.textOut(text.text)
    canvas.drawText(line)


def _image(canvas: Canvas, image: Image) -> None:
    canvas.drawImage(ImageReader(PIL.Image.fromarray(image.pixels[::-1])), *image.box)


def pdf_of(drawings: Iterable[Drawing], title: str) -> bytes:
    """Return a PDF with a page for each drawing. Its text stays text, as journals ask, and it holds no clock time."""
    for font in _FONTS:
        path = distribution("matplotlib").locate_file(f"matplotlib/mpl-data/fonts/ttf/{font}.ttf")
        pdfmetrics.registerFont(TTFont(font, str(path)))
    canvas = Canvas(io.BytesIO(), invariant=True, pageCompression=True, initialFontName=_FONTS[0])
    canvas.setTitle(title)
    for drawing in drawings:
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
    return canvas.getpdfdata()


def _png(image: PIL.Image.Image) -> bytes:
    stream = io.BytesIO()
    image.save(stream, "png", dpi=(_DPI, _DPI), compress_level=3)
    return stream.getvalue()


def pngs_of(pdf: bytes, count: int, threads: int) -> Iterator[bytes]:
    """Yield the first pages of a PDF as PNG. PDFium must stay on one thread, so the others only compress."""
    with pypdfium2.PdfDocument(pdf) as document:
        options = {"scale": _DPI / 72, "rev_byteorder": True, "no_smoothimage": True}
        yield from ordered_map(_png, (document[page].render(**options).to_pil() for page in range(count)), threads)
