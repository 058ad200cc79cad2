"""Small documents for tasks to start with. Each is made when its task runs."""

import io
from collections.abc import Callable, Sequence


def word(*paragraphs: str) -> Callable[[], bytes]:
    def make() -> bytes:
        import docx

        document, out = docx.Document(), io.BytesIO()
        for paragraph in paragraphs:
            document.add_paragraph(paragraph)
        document.save(out)
        return out.getvalue()

    return make


def excel(*rows: Sequence[str | int]) -> Callable[[], bytes]:
    def make() -> bytes:
        import openpyxl  # type: ignore[import-untyped, unused-ignore]

        book, out = openpyxl.Workbook(), io.BytesIO()
        for row in rows:
            book.worksheets[0].append(row)
        book.save(out)
        return out.getvalue()

    return make


def pdf(*lines: str) -> Callable[[], bytes]:
    """One page of ASCII text."""

    def make() -> bytes:
        from pypdf import PdfWriter
        from pypdf.generic import ContentStream, DictionaryObject, NameObject

        def names(**entries: object) -> DictionaryObject:
            return DictionaryObject({NameObject(f"/{key}"): value for key, value in entries.items()})

        writer, out, text = PdfWriter(), io.BytesIO(), ContentStream(None, None)
        page = writer.add_blank_page(595, 842)
        font = names(
            Type=NameObject("/Font"), Subtype=NameObject("/Type1"), BaseFont=NameObject("/Helvetica")
        )
        page[NameObject("/Resources")] = names(Font=names(F1=font))
        shown = " ".join(f"<{line.encode('ascii').hex()}> Tj T*" for line in lines)
        text.set_data(f"BT /F1 12 Tf 16 TL 72 770 Td {shown} ET".encode())
        page.replace_contents(text)
        writer.write(out)
        return out.getvalue()

    return make


def page(title: str, *paragraphs: str) -> str:
    body = "".join(f"<p>{paragraph}</p>" for paragraph in paragraphs)
    return (
        f"<!doctype html><html><head><title>{title}</title></head><body><h1>{title}</h1>{body}</body></html>"
    )
