import base64
import csv
from html.parser import HTMLParser

import cv2
import numpy as np
from matplotlib.figure import Figure
from passerby.workflows.report import Report, write_csv

HOSTILE = '"><script>alert(1)</script>'


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.texts = [], []
        self.feed(html)

    def handle_starttag(self, tag, attrs):
        self.tags.append((tag, dict(attrs)))

    def handle_data(self, data):
        self.texts.append(data)


def test_text_stays_text_wherever_it_is_put():
    picture = np.zeros((4, 4, 3), np.uint8)
    report = Report(HOSTILE).heading(HOSTILE).text(HOSTILE).bullets([HOSTILE])
    report.table([HOSTILE], [[HOSTILE]]).image(picture, HOSTILE).gallery([picture], [HOSTILE])
    page = Page(report.html())
    assert "script" not in [tag for tag, _ in page.tags]
    assert page.texts.count(HOSTILE) == 9


def test_pictures_and_plots_are_embedded(tmp_path):
    report = Report("t").image(np.full((8, 8, 3), (255, 0, 0), np.uint8))
    report.figure(Figure((1, 1)), save_as=tmp_path / "plot.png").save(tmp_path / "r.html")
    tags = Page((tmp_path / "r.html").read_text()).tags
    photo, plot = (base64.b64decode(a["src"].split(",")[1]) for tag, a in tags if tag == "img")
    assert np.allclose(cv2.imdecode(np.frombuffer(photo, np.uint8), 1), (255, 0, 0), atol=3)
    assert plot == (tmp_path / "plot.png").read_bytes()


def test_cells_show_numbers_by_kind():
    texts = Page(Report("t").table(None, [[np.int64(12), np.float32(0.5), None, "x"]]).html()).texts
    assert [text for text in texts if text.strip()][-3:] == ["12", "0.500", "x"]


def test_csv_disarms_formulas_and_keeps_numbers(tmp_path):
    write_csv(tmp_path / "t.csv", ["=name", "n"], [["=1+1", -2.5], ["\t@x", np.float64(-1)], ["a,b", None]])
    with (tmp_path / "t.csv").open(newline="") as file:
        assert list(csv.reader(file)) == [["'=name", "n"], ["'=1+1", "-2.5"], ["'\t@x", "-1.0"], ["a,b", ""]]
