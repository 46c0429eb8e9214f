"""One Word file with all that a reader may lose. Run as a module, it has LibreOffice save it in the other formats."""

import subprocess
import tempfile
from pathlib import Path

from tests.support.documents import paragraph, run, word

HERE = Path(__file__).parent
UP, DOWN = '<w:vertAlign w:val="superscript"/>', '<w:vertAlign w:val="subscript"/>'
CHANGE = 'w:id="9" w:author="A" w:date="2026-01-01T00:00:00Z"'


def styled(style, text):
    return paragraph(f'<w:pPr><w:pStyle w:val="{style}"/></w:pPr>', text)


def item(text, level=0, use=1):
    return paragraph(f'<w:pPr><w:numPr><w:ilvl w:val="{level}"/><w:numId w:val="{use}"/></w:numPr></w:pPr>', text)


def sign(font, code):
    return f'<w:r><w:sym w:font="{font}" w:char="{code}"/></w:r>'


def field(code, data, result=""):
    result = result and f'<w:r><w:fldChar w:fldCharType="separate"/></w:r>{result}'
    return (
        f'<w:r><w:fldChar w:fldCharType="begin"><w:ffData><w:name w:val="f"/><w:enabled/>{data}</w:ffData></w:fldChar>'
        f'</w:r><w:r><w:instrText xml:space="preserve"> {code} </w:instrText></w:r>{result}'
        '<w:r><w:fldChar w:fldCharType="end"/></w:r>'
    )


def check_box(state):
    return field("FORMCHECKBOX", f'<w:checkBox><w:sizeAuto/><w:default w:val="0"/>{state}</w:checkBox>')


def cell(inside, settings=""):
    return f"<w:tc><w:tcPr>{settings}</w:tcPr>{inside if inside.startswith('<') else paragraph(inside)}</w:tc>"


def table(columns, *rows):
    grid = '<w:gridCol w:w="2000"/>' * columns
    lines = ("".join(each if each.startswith("<w:tc>") else cell(each) for each in row) for row in rows)
    return f"<w:tbl><w:tblGrid>{grid}</w:tblGrid><w:tr>{'</w:tr><w:tr>'.join(lines)}</w:tr></w:tbl>"


NUMBERING = (
    '<w:abstractNum w:abstractNumId="0">'
    '<w:lvl w:ilvl="0"><w:start w:val="1"/><w:numFmt w:val="decimal"/><w:lvlText w:val="%1."/></w:lvl>'
    '<w:lvl w:ilvl="1"><w:start w:val="1"/><w:numFmt w:val="lowerLetter"/><w:lvlText w:val="(%2)"/></w:lvl>'
    '</w:abstractNum><w:num w:numId="1"><w:abstractNumId w:val="0"/></w:num>'
    '<w:num w:numId="2"><w:abstractNumId w:val="0"/>'
    '<w:lvlOverride w:ilvl="0"><w:startOverride w:val="1"/></w:lvlOverride></w:num>'
    '<w:num w:numId="3"><w:abstractNumId w:val="0"/></w:num>'
)
STYLES = (
    '<w:style w:type="paragraph" w:styleId="Heading1"><w:name w:val="heading 1"/>'
    '<w:pPr><w:outlineLvl w:val="0"/></w:pPr><w:rPr><w:b/></w:rPr></w:style>'
    '<w:style w:type="paragraph" w:styleId="Loud"><w:name w:val="Loud"/><w:rPr><w:i/></w:rPr></w:style>'
    f'<w:style w:type="character" w:styleId="Up"><w:name w:val="Up"/><w:rPr>{UP}</w:rPr></w:style>'
)


def terms():
    choices = '<w:ddList><w:result w:val="1"/><w:listEntry w:val="Small"/><w:listEntry w:val="Large"/></w:ddList>'
    text_box = f'<v:shape style="width:99pt;height:40pt"><v:textbox><w:txbxContent>{paragraph("30 days to pay")}'
    inner = table(2, ["1", "200"], ["10", "150"]) + "<w:p/>"
    body = [
        styled("Heading1", "Doses 1"),
        paragraph(
            "10",
            run("6", UP),
            " of CO",
            run("2", DOWN),
            " on the 1",
            run("st", UP),
            ", 4 m",
            run("2", '<w:rStyle w:val="Up"/>'),
        ),
        paragraph(
            "Take 5 ",
            sign("Symbol", "F06D"),
            "g or 2 ",
            run("m", '<w:rFonts w:ascii="Symbol" w:hAnsi="Symbol"/>'),
            "l ",
            sign("Wingdings", "F0FE"),
        ),
        paragraph(
            run("12", "<w:b/>"),
            " ",
            run("34", "<w:i/>"),
            " ",
            run("56", "<w:strike/>"),
            " 555",
            "<w:r><w:noBreakHyphen/></w:r>",
            "01",
        ),
        styled("Loud", "78"),
        paragraph(check_box("<w:checked/>"), " Yes ", check_box(""), " No, size ", field("FORMDROPDOWN", choices)),
        paragraph(
            "Fee ",
            f"<w:del {CHANGE}><w:r><w:delText>300</w:delText></w:r></w:del>",
            f"<w:ins {CHANGE}>{run('400')}</w:ins>",
            run("99", "<w:vanish/>"),
            '<w:r><w:footnoteReference w:id="2"/></w:r>',
        ),
        styled("Heading1", "Terms"),
        item("Pay")
        + item("in cash", 1)
        + item("by card", 1)
        + item("Leave")
        + paragraph("Then")
        + item("Again", use=2),
        paragraph(
            "Pay ",
            f'<w:hyperlink r:id="link0">{run("here")}</w:hyperlink>',
            '<w:r><w:endnoteReference w:id="2"/></w:r>',
        ),
        table(
            3,
            ["Item", "May", "June"],
            [cell("Closed", '<w:gridSpan w:val="2"/>'), "30"],
            [cell("Rent", '<w:vMerge w:val="restart"/>'), "1", "2"],
            [cell("<w:p/>", "<w:vMerge/>"), inner, "4"],
        ),
        paragraph("Due: 400", f"<w:r><w:pict>{text_box}</w:txbxContent></v:textbox></v:shape></w:pict></w:r>"),
        '<w:sectPr><w:headerReference w:type="default" r:id="header"/>',
        '<w:footerReference w:type="default" r:id="footer"/></w:sectPr>',
    ]
    return word(
        "".join(body),
        ["https://example.com/pay"],
        styles=STYLES,
        numbering=NUMBERING,
        header=paragraph("Acme Ltd"),
        footer=paragraph("Registered in Leeds"),
        **{
            f"{kind}s": "".join(f'<w:{kind} w:id="{n}" w:type="separator"><w:p/></w:{kind}>' for n in (0, 1))
            + f'<w:{kind} w:id="2">{paragraph(f"<w:r><w:{kind}Ref/></w:r>", text)}</w:{kind}>'
            for kind, text in (("footnote", "Without tax."), ("endnote", "Or by post."))
        },
    )


SLIDES = """<office:document xmlns:office="{0}office:1.0" xmlns:s="{0}style:1.0" xmlns:t="{0}text:1.0"
 xmlns:d="{0}drawing:1.0"
 xmlns:p="{0}presentation:1.0" xmlns:g="{0}svg-compatible:1.0" xmlns:f="{0}xsl-fo-compatible:1.0"
 office:mimetype="application/vnd.oasis.opendocument.presentation"><office:automatic-styles>
<s:style s:name="up" s:family="text"><s:text-properties s:text-position="super 58%"/></s:style>
<s:style s:name="bold" s:family="text"><s:text-properties f:font-weight="bold"/></s:style>
<s:style s:name="own" s:family="presentation"/></office:automatic-styles><office:body><office:presentation><d:page>
<d:frame g:width="9cm" g:height="2cm"><d:text-box>
<t:p><t:span t:style-name="bold">40</t:span> m<t:span t:style-name="up">2</t:span></t:p></d:text-box></d:frame>
<d:frame p:class="title" p:style-name="own" g:width="9cm" g:height="2cm">
<d:text-box><t:p>Plan</t:p></d:text-box></d:frame>
<p:notes><d:frame p:class="notes" p:style-name="own"><d:text-box><t:p>Go slowly.</t:p></d:text-box></d:frame></p:notes>
</d:page></office:presentation></office:body></office:document>""".format("urn:oasis:names:tc:opendocument:xmlns:")

if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        slides = '<?xml version="1.0"?>' + SLIDES
        for name, data, kinds in (
            ("terms.docx", terms(), "doc odt rtf pdf"),
            ("plan.fodp", slides.encode(), "pptx odp ppt"),
        ):
            (source := Path(folder, name)).write_bytes(data)
            for kind in kinds.split():
                own = f"-env:UserInstallation={Path(folder).as_uri()}"
                subprocess.run(
                    ["soffice", own, "--headless", "--convert-to", kind, "--outdir", HERE, source], check=True
                )
    subprocess.run(["gzip", "-9nf", HERE / "plan.ppt"], check=True)  # it is mostly a blank thumbnail
