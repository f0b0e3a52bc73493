"""A page as a Word file. It is made from the page's own HTML, so the two always say the same."""

import base64
import re
from io import BytesIO
from pathlib import Path
from typing import Any

import docx
import lxml.html
from docx.enum.text import WD_ALIGN_PARAGRAPH
from docx.oxml import OxmlElement
from docx.oxml.ns import qn
from docx.shared import Inches, Mm, Pt, RGBColor
from PIL import Image

from deepreap.report.style import DOTS_PER_INCH

_PAGE, _MARGIN = (Mm(210), Mm(297)), Mm(20)
_TEXT_WIDTH, _TALLEST_PICTURE = _PAGE[0] - 2 * _MARGIN, Mm(225)
# XML has no place for these, and a user's label may hold any.
_CONTROL_CHARACTERS = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
_HEADINGS = {"h1": "Title", "h2": "Heading 1", "h3": "Heading 2", "summary": "Heading 3"}
_TABLE_STYLE = "Table Text"
# In letters: a longer line wraps, and this much lies between two columns.
_WIDEST_COLUMN, _PADDING = 44, 4
_LETTERS_ON_A_LINE = 108
_MOST_ROWS_KEPT_TOGETHER = 14


def _add(parent: Any, tag: str, **attributes: str) -> Any:
    element = OxmlElement(f"w:{tag}", {qn(f"w:{key}"): text for key, text in attributes.items()})
    parent.append(element)
    return element


def _blank_document() -> Any:
    document = docx.Document()
    page = document.sections[0]
    page.page_width, page.page_height = _PAGE
    page.left_margin = page.right_margin = page.top_margin = page.bottom_margin = _MARGIN
    styles = document.styles
    styles.add_style(_TABLE_STYLE, styles["Normal"].type).base_style = styles["Normal"]
    sizes = {"Normal": 10.5, "Caption": 9, _TABLE_STYLE: 8.5, "Title": 20}
    for name in [*sizes, *_HEADINGS.values()]:
        font = styles[name].font
        font.name, font.color.rgb = "Calibri", RGBColor(0, 0, 0)
        font.size = Pt(sizes[name]) if name in sizes else font.size
    styles["Caption"].font.bold = False
    for name, (before, after) in {
        "Normal": (0, 6),
        "Caption": (8, 6),
        _TABLE_STYLE: (1, 1),
    }.items():
        layout = styles[name].paragraph_format
        layout.space_before, layout.space_after, layout.line_spacing = Pt(before), Pt(after), 1
    footer = page.footer.paragraphs[0]
    footer.alignment = WD_ALIGN_PARAGRAPH.CENTER
    _add(_add(footer._p, "fldSimple", instr="PAGE"), "r")
    return document


def _write_text(paragraph: Any, element: Any, bold: bool = False) -> Any:
    def write(text: str | None) -> None:
        spaced = re.sub(r"\s+", " ", text or "")
        is_at_start = not paragraph.text or paragraph.text.endswith(("\n", " "))
        if spaced := spaced.lstrip() if is_at_start else spaced:
            paragraph.add_run(spaced).bold = bold or None

    write(element.text)
    for child in element:
        if child.tag == "br":
            paragraph.add_run().add_break()
        else:
            _write_text(paragraph, child, bold or child.tag == "b")
        write(child.tail)
    return paragraph


def _column_widths(rows: list[list[Any]]) -> list[int]:
    """Shares of the page by each column's longest line. Text gives way before numbers do."""
    wanted, least = [], []
    for heading, *cells in zip(*rows, strict=True):
        lines = [(line, cell.get("class")) for cell in cells for line in cell.itertext()]
        # Bold letters are wider.
        words = [f"{word} " for word in heading.text_content().split()]
        words += [w for line, kind in lines for w in ([line] if kind == "short" else line.split())]
        least.append(min(max(map(len, words), default=0), _WIDEST_COLUMN) + _PADDING)
        longest = max((len(line) for line, _ in lines), default=0)
        wanted.append(max(min(longest, _WIDEST_COLUMN) + _PADDING, least[-1]))
    spare, slack = _LETTERS_ON_A_LINE - sum(least), sum(wanted) - sum(least)
    granted = min(1, max(0, spare / slack)) if slack else 0
    widths = [low + granted * (high - low) for low, high in zip(least, wanted, strict=True)]
    # Stretched further, a narrow table's rows would be hard to follow.
    line = max(sum(widths), 0.7 * _LETTERS_ON_A_LINE)
    return [int(_TEXT_WIDTH * width / line) for width in widths]


def _write_table(document: Any, element: Any) -> None:
    """With a rule above, below and under the heading, as journals set tables."""
    rows = [list(row) for row in element.iter("tr")]
    table, widths = document.add_table(0, len(rows[0])), _column_widths(rows)
    table.autofit = False
    for column, width in zip(table.columns, widths, strict=True):
        column.width = width
    style = document.styles[_TABLE_STYLE]
    for number, cells in enumerate(rows):
        row, is_heading, is_last = table.add_row(), number == 0, number == len(rows) - 1
        for setting in ["cantSplit", *["tblHeader"] * is_heading]:
            _add(row._tr.get_or_add_trPr(), setting)
        for cell, given in zip(row.cells, cells, strict=True):
            paragraph = _write_text(cell.paragraphs[0], given, is_heading)
            # Naming the style anew for each cell would search all styles each time.
            paragraph._p.style = style.style_id
            is_kept = is_heading or (len(rows) <= _MOST_ROWS_KEPT_TOGETHER and not is_last)
            paragraph.paragraph_format.keep_with_next = is_kept or None
            borders = _add(cell._tc.get_or_add_tcPr(), "tcBorders")
            if is_heading:
                _add(borders, "top", val="single", sz="8")
            colour = "000000" if is_heading or is_last else "D9D9D9"
            _add(borders, "bottom", val="single", sz="4", color=colour)
    document.add_paragraph(style=style)


def _write_picture(document: Any, element: Any) -> None:
    png = BytesIO(base64.b64decode(element.get("src").partition(",")[2]))
    width, height = (Inches(dots / DOTS_PER_INCH) for dots in Image.open(png).size)
    scale = min(1, _TEXT_WIDTH / width, _TALLEST_PICTURE / height)
    picture = document.add_picture(png, width=int(scale * width))
    picture._inline.docPr.set("descr", element.get("alt"))
    layout = document.paragraphs[-1].paragraph_format
    layout.alignment, layout.keep_with_next = WD_ALIGN_PARAGRAPH.CENTER, True


def _write_block(document: Any, element: Any) -> None:
    if element.tag == "nav" or "screen-only" in element.classes:
        return
    if element.tag in _HEADINGS:
        _write_text(document.add_paragraph(style=_HEADINGS[element.tag]), element)
    elif element.tag in ("p", "li"):
        paragraph = document.add_paragraph(style="List Bullet" if element.tag == "li" else None)
        _write_text(paragraph, element, bold="notice" in element.classes)
    elif element.tag == "figcaption":
        caption = _write_text(document.add_paragraph(style="Caption"), element)
        caption.paragraph_format.keep_with_next = element.getnext() is not None
    elif element.tag == "table":
        _write_table(document, element)
    elif element.tag == "img":
        _write_picture(document, element)
    else:
        for child in element:
            _write_block(document, child)


def save_as_word(page: str, path: str | Path) -> None:
    parser = lxml.html.HTMLParser(huge_tree=True)
    root = lxml.html.document_fromstring(_CONTROL_CHARACTERS.sub(" ", page), parser)
    document = _blank_document()
    about = document.core_properties
    about.title, about.author, about.comments = root.findtext("head/title")[:255], "", ""
    _write_block(document, root.body)
    document.save(str(path))
