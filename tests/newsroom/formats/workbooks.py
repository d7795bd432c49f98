"""xlsx files written by hand, to hold what openpyxl would not write."""

import io
import zipfile

TEXT_HEADER = '<row><c t="inlineStr"><is><t>text</t></is></c></row>'


def shared_row(*indexes):
    return "<row>" + "".join(f'<c t="s"><v>{index}</v></c>' for index in indexes) + "</row>"


def shared(*texts):
    return "".join(f"<si><t>{text}</t></si>" for text in texts)


def xlsx(*sheets, strings="", styles="", prolog="", pictures=0, method=zipfile.ZIP_DEFLATED):
    def relations(*parts):
        return "<Relationships>{}</Relationships>".format(
            "".join(
                f'<Relationship Id="{id}" Type="a/{kind}" Target="{id}"/>' for id, kind in parts
            )
        )

    names = [f"sheet{number}" for number in range(len(sheets))]
    listed = "".join(f'<sheet name="{name}" r:id="{name}"/>' for name in names)
    parts = {
        "_rels/.rels": relations(("xl/book", "officeDocument")),
        "xl/_rels/book.rels": relations(
            ("strings", "sharedStrings"), ("styles", "styles"), *((n, "worksheet") for n in names)
        ),
        "xl/book": f"<workbook><sheets>{listed}</sheets></workbook>",
        "xl/strings": f"<sst>{strings}</sst>",
        "xl/styles": f"<styleSheet>{styles}</styleSheet>",
    }
    for name, rows in zip(names, sheets, strict=True):
        parts[f"xl/{name}"] = f"{prolog}<worksheet><sheetData>{rows}</sheetData></worksheet>"
    parts |= {f"xl/media/{number:0200}": "" for number in range(pictures)}
    with zipfile.ZipFile(file := io.BytesIO(), "w", method, compresslevel=1) as archive:
        for name, content in parts.items():
            archive.writestr(name, content)
    return file.getvalue()
