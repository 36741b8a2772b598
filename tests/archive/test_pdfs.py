"""Which PDFs a run reads, and what becomes of those that cannot be read."""

import gzip
import json
import os
import signal
from dataclasses import replace

import pandas as pd
import psutil
import pytest
from click.testing import CliRunner
from reportlab.lib.pdfencrypt import StandardEncryption

import ibex
from benchmarks.range_server import RangeServer
from benchmarks.typesetting import BOLD, Sheet
from ibex import UsageError
from ibex.archive import Selection
from ibex.engine import RunOptions, map_shards
from ibex.web.pdf import process
from ibex_cli.main import main
from tests.archive.making import read, response
from tests.engine.jobs import JOB

TITLE, DOI = "Tidal mixing shapes the growth of kelp", "10.5555/tides.7"
PDF, ALL = "Content-Type: application/pdf", Selection(pdf=True)


def paper(**options):
    sheet = Sheet(**options).lines(TITLE, size=17, font=BOLD).lines(f"doi:{DOI}", size=8)
    return sheet.lines(*["The water of the outer basin was sampled at every tide of one year."] * 12)


def drawing():
    sheet = Sheet()
    sheet.canvas.rect(50, 50, 400, 600, fill=1)
    return sheet


def nested_forms(depth):
    """A small file that draws its text 10 to the power of `depth` times."""
    sheet = Sheet()
    for level in range(depth + 1):
        sheet.canvas.beginForm(f"f{level}")
        for _ in range(10 * bool(level)):
            sheet.canvas.doForm(f"f{level - 1}")
        sheet.line("again").canvas.endForm()
    sheet.canvas.doForm(f"f{depth}")
    return sheet.pdf()


PAPER = paper().pdf()
WITHOUT_TEXT = {
    "scanned": drawing().pdf(),
    "encrypted": paper(encrypt="secret").pdf(),
    "cut off": PAPER[: len(PAPER) // 2],
}


def write(path, *records):
    path.write_bytes(b"".join(map(gzip.compress, records)))
    return path


def pdfs(*bodies):
    return [response(body, f"http://a.example/{number}.pdf", PDF) for number, body in enumerate(bodies)]


@pytest.mark.parametrize(
    ("head", "body"),
    [
        pytest.param(PDF, PAPER, id="plain"),
        pytest.param("Content-Type: application/octet-stream", PAPER, id="octet stream"),
        pytest.param(
            "Content-Type: text/html", b"\r\n" + PAPER + b"<p>Notice: not an object</p>", id="from a script"
        ),
        pytest.param("Server: a", PAPER, id="no type"),
        pytest.param(f"{PDF}\r\nContent-Encoding: gzip", gzip.compress(PAPER), id="gzip"),
        pytest.param(PDF, paper(encrypt=StandardEncryption("", "owner", canCopy=0)).pdf(), id="no password"),
    ],
)
def test_a_pdf_in_an_archive_is_read_only_if_asked_for(tmp_path, head, body):
    crawl = write(tmp_path / "a.warc.gz", response(body, "http://a.example/a.pdf", head))
    [page], log = read(crawl, selection=ALL)
    assert (page.kind, page.document.title, log.counters, log.problems) == ("pdf", TITLE, {}, [])
    pages, log = read(crawl, selection=Selection(pdf=None))
    assert (pages, log.counters) == ([], {"skipped_pdf": 1})


def test_pdfs_without_text_are_counted_under_their_own_names(tmp_path):
    marked = response(PAPER, "http://a.example/long.pdf", PDF, WARC_Truncated="length")
    crawl = write(tmp_path / "a.warc.gz", *pdfs(*WITHOUT_TEXT.values(), b"<p>Log in</p>", PAPER), marked)
    pages, log = read(crawl, selection=ALL)
    assert (len(pages), log.problems) == (1, [])
    assert log.counters == {
        "skipped_scanned_pdf": 1,
        "skipped_encrypted_pdf": 1,
        "skipped_cut_off_pdf": 2,
        "skipped_other_media": 1,
    }


def test_a_pdf_past_a_limit_or_damaged_costs_only_itself(tmp_path, monkeypatch):
    monkeypatch.setattr(process, "MAX_CPU_SECONDS", 0.3)
    long = Sheet()
    for _ in range(2001):
        long.turn_page()
    bodies = nested_forms(9), PAPER, long.pdf(), b"%PDF-1.4\nstartxref\n0\n%%EOF", PAPER
    pages, log = read(write(tmp_path / "a.warc.gz", *pdfs(*bodies)), selection=ALL)
    assert ([page.document.title for page in pages], log.counters) == ([TITLE] * 2, {"pages_refused": 3})
    assert [(problem.url[-5:], problem.cause) for problem in log.problems] == [
        ("0.pdf", "the PDF takes more than 0.3 s to read"),
        ("2.pdf", "the PDF has more than 2,000 pages"),
        ("3.pdf", "the PDF is damaged, and cannot be opened"),
    ]


@pytest.mark.parametrize(
    ("fault", "cause"), [(signal.SIGSEGV, "crashed"), (signal.SIGSTOP, "takes more than")]
)
def test_a_crash_or_a_stall_of_the_library_costs_one_pdf(tmp_path, monkeypatch, fault, cause):
    crawl, send = (
        write(tmp_path / "a.warc.gz", *pdfs(PAPER, PAPER + b"fault", PAPER)),
        process.Connection.send,
    )

    def send_with_fault(pipe, message):
        if is_faulty := message[0].endswith(b"fault"):
            [reader] = [
                each for each in psutil.Process().children() if process.__name__ in str(each.cmdline())
            ]
            os.kill(reader.pid, fault)
        monkeypatch.setattr(process, "MAX_SECONDS", 0.2 if is_faulty and fault == signal.SIGSTOP else 60)
        send(pipe, message)

    monkeypatch.setattr(process.Connection, "send", send_with_fault)
    pages, log = read(crawl, selection=ALL)
    [problem] = log.problems
    assert (len(pages), problem.url, cause in problem.cause) == (2, "http://a.example/1.pdf", True)


def test_a_busy_reader_ends_with_its_parent():
    process.pdf_as_html(PAPER)
    reader = process._reader
    reader._pipe.send((nested_forms(9), 30))
    reader._child.stdin.close()  # As the parent's death does.
    assert reader._child.wait(30) == 0


def test_workers_read_pdfs_and_a_rerun_without_them_needs_replace(tmp_path):
    crawl, out = write(tmp_path / "a.warc.gz", *pdfs(PAPER), response(b"<p>Hello</p>")), tmp_path / "out"
    assert "Skipped: 1 PDF (--pdf reads them)" in str(ibex.harvest(crawl, out))
    assert ibex.harvest(crawl, out, pdf=True, workers=2).pages == 2
    assert pd.read_parquet(out / "entities")[["id", "name"]].values.tolist() == [[DOI, TITLE]]
    with pytest.raises(UsageError, match="would drop pages that the last run selected"):
        ibex.harvest(crawl, out)


def test_an_index_fetches_pdfs_only_if_asked_to(tmp_path, no_proxy):
    records, rows = [response(b"<p>Hello</p>"), *pdfs(PAPER)], ["url,mime,filename,offset,length"]
    for number, media_type in enumerate(["text/html", "application/pdf"]):
        size = write(tmp_path / f"{number}.warc.gz", records[number]).stat().st_size
        rows.append(f"http://a.example/{number},{media_type},{number}.warc.gz,0,{size}")
    (index := tmp_path / "index.csv").write_text("\n".join(rows))
    with RangeServer(tmp_path) as web:
        pages, log = read(index, base_url=web.url)
        assert (len(pages), log.counters, set(web.requests)) == (1, {"skipped_pdf": 1}, {"0.warc.gz"})
        assert [page.kind for page in read(index, base_url=web.url, selection=ALL)[0]] == ["html", "pdf"]


def test_a_url_may_be_a_pdf(server):
    server.files["/get"] = PAPER
    [page], _ = read(f"{server.url}/get", selection=Selection(pdf=None))
    assert page.document.title == TITLE
    assert read(f"{server.url}/get")[1].counters == {"skipped_pdf": 1}


def test_a_users_job_gets_no_pdf_until_it_asks(tmp_path):
    (site := tmp_path / "site").mkdir()
    (site / "a.html").write_text("<b>word</b>")
    (site / "a.pdf").write_bytes(PAPER)
    assert [page.kind for page in read(site)[0]] == ["html"]
    assert map_shards(JOB, site, tmp_path / "1").pages == 1
    assert map_shards(JOB, site, tmp_path / "2", RunOptions.of(pdf=True)).pages == 2
    assert map_shards(replace(JOB, kinds=("html", "pdf")), site, tmp_path / "3").pages == 2


def test_pdf_files_are_read_unless_they_lie_beside_archives(tmp_path):
    for name, body in {"paper.PDF": PAPER, "download": PAPER, "scan.pdf": WITHOUT_TEXT["scanned"]}.items():
        (tmp_path / name).write_bytes(body)
    pages, log = read(tmp_path, selection=Selection(pdf=None))
    assert (len(pages), log.counters) == (2, {"skipped_scanned_pdf": 1})
    assert [problem.uri for problem in log.problems] == [str(tmp_path / "scan.pdf")]
    with pytest.raises(UsageError, match="only PDFs"):
        read(tmp_path)
    write(tmp_path / "a.warc.gz", response(b"<p>Hello</p>"))
    assert [len(read(tmp_path, selection=Selection(pdf=pdf))[0]) for pdf in (None, True)] == [1, 3]


def test_one_pdf_is_printed_or_its_fault_is_named(tmp_path):
    (path := tmp_path / "paper.pdf").write_bytes(PAPER)
    [thing] = json.loads(CliRunner().invoke(main, ["harvest", str(path), "--format", "json"]).stdout)
    assert (thing["id"], thing["name"]) == (DOI, TITLE)
    assert "only PDFs" in CliRunner().invoke(main, ["harvest", str(path), "--no-pdf"]).stderr
    for reason, body in {**WITHOUT_TEXT, "no PDF": b"<h1>404</h1>", "empty": b""}.items():
        path.write_bytes(body)
        result = CliRunner().invoke(main, ["harvest", str(path)])
        assert (result.exit_code, "paper.pdf: " in result.stderr, f"is {reason}" in result.stderr) == (
            2,
            True,
            True,
        )


def test_articles_and_search_take_a_pdf_as_a_page(tmp_path):
    pytest.importorskip("tantivy")
    crawl = write(tmp_path / "a.warc.gz", *pdfs(PAPER))
    ibex.articles.extract(crawl, out=tmp_path / "out", pdf=True)
    [article] = pd.read_parquet(tmp_path / "out/articles").itertuples()
    assert (article.title, "outer basin" in article.content) == (TITLE, True)
    ibex.search.build_index(crawl, out=tmp_path / "index", pdf=True)
    [hit] = ibex.search.open_index(tmp_path / "index").search("outer basin").hits
    assert (hit.url, hit.title) == ("http://a.example/0.pdf", TITLE)
