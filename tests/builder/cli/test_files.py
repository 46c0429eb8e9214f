from pathlib import Path

import pytest

from builder.files.contents import file_text
from builder.files.saving import save_files
from contract.files import file_value
from contract.shape import jsonable
from tests.support.command import sayflow, write_flow
from tests.support.documents import xlsx
from tests.support.flows import flow, output, step

EXAMPLES = Path(__file__).parents[3] / "examples"
ORDERS = [["Orders of March"], [], ["region", "amount"], ["North", 10.5], ["South", 4], ["North", 2]]


def test_a_workbook_goes_in_and_one_comes_out(tmp_path):
    (book := tmp_path / "orders.xlsx").write_bytes(xlsx(ORDERS))
    command = ("run", str(EXAMPLES / "spreadsheet-report.yaml"), "--input-file", f"orders={book}")
    ran = sayflow(*command, "--out-dir", str(tmp_path / "out"), "--json").json
    assert ran["files"] == [str(tmp_path / "out/totals.xlsx")]
    assert file_text(file_value("a", Path(ran["files"][0]).read_bytes())) == "region,total\nNorth,12.5\nSouth,4"

    unsaved = sayflow(*command)
    assert unsaved.out.startswith("report: [file totals.xlsx, ")
    assert "sayflow runs files" in unsaved.err
    assert "files are kept" in sayflow("runs", "files", ran["run_id"], str(book)).err
    again = sayflow("runs", "files", ran["run_id"], str(tmp_path / "out"), "--json").json
    assert again["files"] == [str(tmp_path / "out/totals-2.xlsx")]


def test_no_name_leaves_the_folder_or_replaces_a_file(tmp_path):
    folder, outside = tmp_path / "out", tmp_path / "outside.txt"
    folder.mkdir()
    (folder / "link.txt").symlink_to(outside)
    names = [
        "../outside.txt",
        str(outside),
        "..\\outside.txt",
        "..",
        "",
        "link.txt",
        ".env",
        "NUL.txt",
        "é" * 400,
        "a\0",
    ]
    paths = save_files({"all": [{"name": name, "$text": str(n)} for n, name in enumerate(names)]}, folder)
    assert [path.read_text() for path in paths] == [str(n) for n in range(len(names))]
    assert {path.resolve().parent for path in paths} == {folder.resolve()}
    assert {"env", "_NUL.txt", "link-2.txt"} <= {path.name for path in paths}
    assert not outside.exists()


UNTIDY = (
    "Orders\r\n\r\nRegion; Amount; Status\r\nZürich ; 1.200,50; paid\r\nZürich; 1000; refunded \r\nTotal;2.200,50;\r\n"
)


def test_an_untidy_file_gives_the_right_total_and_says_how_it_was_read(tmp_path):
    (orders := tmp_path / "orders.csv").write_bytes(UNTIDY.encode("cp1252"))
    command = ("run", EXAMPLES / "sales-by-region.yaml", "--input-file", f"orders={orders}")
    ran = sayflow(*command, "--json").json
    assert ran["outputs"] == {"regions": [{"region": "Zürich", "total": 1200.5}]}
    assert ran["notes"] == [
        "Step read: orders.csv is not UTF-8, and was read as Windows-1252.",
        "Step read: Its cells were taken to be separated by semicolons.",
        "Step read: Line 1 is above the header, and was left out: 'Orders'.",
        "Step read: Line 6 is a total, and was left out: 'Total, 2.200,50'.",
        "Step read: Its numbers were read with a decimal comma.",
    ]
    assert "Line 6 is a total" in sayflow(*command).err
    assert "Line 6 is a total" in sayflow("runs", "show", ran["run_id"]).err
    assert len(sayflow("runs", "show", ran["run_id"], "--json").json["steps"][0]["notes"]) == 5


@pytest.mark.parametrize(
    "words",
    [
        "--input-file notes=in/p2.txt --input-file notes=in/p10.txt",
        "--input-file notes=in/*.txt",
        "--input-file notes=in",
        "--input-file notes=in/p2.txt notes=in/p10.txt",
        "--input-file notes= in/p2.txt in/p10.txt",
    ],
)
def test_several_files_are_given_as_a_shell_passes_them(tmp_path, monkeypatch, words):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "in").mkdir()
    for name in ("p10.txt", "p2.txt", ".hidden.txt", "~$p2.txt"):
        (tmp_path / "in" / name).write_text(f"In {name}")
    reading = step("document_text", "read", file="{{ inputs.notes }}")
    workflow = flow(reading, output(text="{{ read.text }}"), inputs={"notes": {"type": "files"}})
    file = write_flow(tmp_path / "flow.yaml", jsonable(workflow))
    outputs = sayflow("run", file, *words.split(), "--json").json["outputs"]
    assert outputs == {"text": "# p2.txt\n\nIn p2.txt\n\n# p10.txt\n\nIn p10.txt"}
    assert "There are no files in in/*.pdf" in sayflow("run", file, "--input-file", "notes=in/*.pdf").err
