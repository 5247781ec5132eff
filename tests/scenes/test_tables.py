import numpy as np
import pytest
from passerby.scenes import InputError, read_people, read_table

HEADER = "head_x,head_y,foot_x,foot_y\n"
ROWS = "1.5,2,3,4\n5,6,7,-8.25\n"
CLEAN = HEADER + ROWS
EUROPEAN = CLEAN.replace(",", ";").replace(".", ",")
SAVED = {
    "clean": CLEAN,
    "no header": ROWS,
    "windows": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "old mac": CLEAN.replace("\n", "\r"),
    "decimal commas": EUROPEAN,
    "tabs": EUROPEAN.replace(";", "\t"),
    "spaces": "People at the north gate\n" + EUROPEAN.replace(";", "   "),
    "bars": CLEAN.replace(",", " | "),
    "quoted": HEADER + '"1,5","2","3","4"\n"5","6","7","-8,25"',
    "names": "Head X (px), HEAD-Y, Foot x, foot_Y\n" + ROWS,
    "title": "North gate, 2024,,\n,,,\n" + CLEAN,
    "units": HEADER + "px,px,px,px\n" + ROWS,
    "empty rows": CLEAN.replace("\n", ",\n\n,,,,\n"),
    "comments": "# " + CLEAN + "# 9,9,9,9\n#9,9,9,9\n#done\n",
    "other columns": 'who,foot_x,foot_y,head_x,head_y\n"Doe, J",3,4,1.5,2\n,7,-8.25,5,6\n',
}


@pytest.fixture
def saved(tmp_path):
    def save(text):
        (tmp_path / "table.csv").write_text(text, newline="")
        return tmp_path / "table.csv"

    return save


@pytest.mark.parametrize("form", SAVED)
def test_every_form_reads_the_same(saved, form):
    assert np.hstack(read_people(saved(SAVED[form]))).tolist() == [[1.5, 2, 3, 4], [5, 6, 7, -8.25]]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "not 0"),
        (HEADER, "not 0"),
        (CLEAN + "1,2,x,4", "line 4, foot_x: 'x' is not"),
        (HEADER + "1,x,y,z\n" + ROWS, "line 2, head_y"),
        (HEADER + "#N/A,2,3,4\n" + ROWS, "line 2, head_x: '#N/A'"),
        (CLEAN + "1,2,3", "line 4, foot_y: a number is missing"),
        (CLEAN + "1,2,inf,4", "not a finite number"),
        (CLEAN + "1,5,2,3,4", "line 4: has 5 columns"),
        (HEADER + '"1,234",2,3,4', "thousands"),
        (CLEAN.replace("foot_y", "foot_z"), "no column named foot_y"),
        ("1,2,3\n", "3 columns and no header"),
        ("words\n" * 9, "not a table"),
        ("h\0e\0", "not UTF-8"),
    ],
)
def test_faults_are_named(saved, text, cause):
    with pytest.raises(InputError, match=cause):
        read_people(saved(text))


def test_text_columns_blanks_and_line_numbers(saved):
    table = read_table(saved("image,x,y,w,h\na.jpg,,,,\n\nb 2.jpg,1,2,3,4\n"))
    assert (table.texts("image"), table.lines.tolist()) == (["a.jpg", "b 2.jpg"], [2, 4])
    assert table.numbers(["x", 4], blank=-1).tolist() == [[-1, -1], [1, 4]]
