"""A web server and an S3 server, both on loopback."""

import json
import threading
import time
import uuid
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest
import s3fs
from moto.server import ThreadedMotoServer

from ibex import IbexError, UsageError
from ibex.archive.remote.s3_client import RenewingS3
from ibex.engine import RunOptions, map_shards, merge_runs, open_result, status
from ibex.engine.resume.lock import locked
from ibex.engine.store import Store
from tests.crawl.servers import Answer, Site
from tests.engine.jobs import JOB, crawl, shard, tables


@pytest.fixture
def web(tmp_path, monkeypatch):
    class Handler(SimpleHTTPRequestHandler):
        def send_head(self):
            waiting.append(self)
            server.concurrency.append(len(waiting))
            time.sleep(0.2)
            waiting.remove(self)
            return super().send_head()

        def log_message(self, *arguments):
            pass

    monkeypatch.setenv("no_proxy", "127.0.0.1")
    names = sorted(path.name for path in crawl(tmp_path / "crawl", shards=12).iterdir())
    (tmp_path / "warc.paths").write_text("\n".join(names))
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Handler, directory=tmp_path / "crawl")) as server:
        waiting, server.concurrency, server.url = [], [], f"http://127.0.0.1:{server.server_port}/"
        threading.Thread(target=server.serve_forever, args=(0.05,)).start()
        yield server
        server.shutdown()


def test_requests_to_a_host_are_capped_and_a_rerun_makes_none(tmp_path, web):
    options = RunOptions.of(workers=3, host_connections=1, base_url=web.url)
    assert map_shards(JOB, tmp_path / "warc.paths", tmp_path / "out", options).pages == 48
    assert max(web.concurrency) == 1
    web.concurrency.clear()
    assert map_shards(JOB, tmp_path / "warc.paths", tmp_path / "out", options).pages == 48
    assert web.concurrency == []


def test_an_unreachable_shard_is_tried_again(tmp_path, web):
    options = RunOptions.of(workers=2, base_url=web.url)
    (tmp_path / "crawl/003.warc.gz").rename(tmp_path / "away")
    summary = map_shards(JOB, tmp_path / "warc.paths", tmp_path / "out", options)
    assert (summary.exit_code, summary.shards) == (3, {"ok": 11, "failed": 1})
    (tmp_path / "away").rename(tmp_path / "crawl/003.warc.gz")
    summary = map_shards(JOB, tmp_path / "warc.paths", tmp_path / "out", options)
    assert (summary.exit_code, summary.shards_read, summary.pages) == (0, 1, 48)


def test_all_workers_slow_down_together_and_stop_together(tmp_path, monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    files = {f"/{path.name}": path.read_bytes() for path in crawl(tmp_path / "crawl", shards=40).iterdir()}
    (tmp_path / "warc.paths").write_text("\n".join(path[1:] for path in files))
    with Site(
        {"*": lambda request: Answer(status=403) if len(site.log) > 10 else files[request.path]}
    ) as site:
        options = RunOptions.of(workers=3, base_url=site.url, host_patience=4)
        with pytest.raises(IbexError, match="refuses requests for longer than 4 s"):
            map_shards(JOB, tmp_path / "warc.paths", tmp_path / "out", options)
        # Two refusals slow it down, each other worker may have had its turn by then, and four seconds follow.
        assert len(site.log) - 10 <= 2 + 2 + 5
        site.routes = files
        summary = map_shards(JOB, tmp_path / "warc.paths", tmp_path / "out", options)
    assert (summary.pages, summary.shards_read, summary.exit_code) == (160, 30, 0)


def test_workers_share_one_robots_txt_and_one_pause(tmp_path, monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with Site({"/robots.txt": "User-agent: *\nDisallow: /0", "*": "<html><b>word</b>"}) as site:
        (tmp_path / "urls.txt").write_text("\n".join(f"{site.url}/{number}" for number in range(6)))
        summary = map_shards(
            JOB, tmp_path / "urls.txt", tmp_path / "out", RunOptions.of(workers=2, delay=0.3)
        )
    assert (summary.pages, summary.problems[0]["cause"]) == (5, "forbidden by robots.txt")
    assert site.paths == ["/robots.txt", "/1", "/2", "/3", "/4", "/5"]
    assert min(site.gaps()) >= 0.3


@pytest.fixture(scope="module")
def s3(tmp_path_factory):
    server = ThreadedMotoServer("127.0.0.1", 0, verbose=False)
    server.start()
    endpoint = f"http://127.0.0.1:{server.get_host_and_port()[1]}"
    no_file = str(tmp_path_factory.mktemp("aws") / "none")
    with pytest.MonkeyPatch.context() as patch:
        for name, value in {
            "AWS_ENDPOINT_URL": endpoint,
            "AWS_ENDPOINT_URL_S3": endpoint,
            "AWS_ACCESS_KEY_ID": "dummy",
            "AWS_SECRET_ACCESS_KEY": "dummy",
            "AWS_DEFAULT_REGION": "us-east-1",
            "AWS_EC2_METADATA_DISABLED": "true",
            "AWS_CONFIG_FILE": no_file,
            "AWS_SHARED_CREDENTIALS_FILE": no_file,
            "no_proxy": "127.0.0.1",
        }.items():
            patch.setenv(name, value)
        RenewingS3.clear_instance_cache()
        filesystem = s3fs.S3FileSystem(endpoint_url=endpoint, use_listings_cache=False)
        filesystem.mkdir("bucket")
        yield filesystem
        filesystem.rm("bucket", recursive=True)  # moto keeps its buckets for as long as the process lives.
    RenewingS3.clear_instance_cache()
    server.stop()


@pytest.fixture
def url(s3):
    return f"s3://bucket/{uuid.uuid4().hex}"


def remote_tables(url):
    return {name: open_result(url, "words").dataset(name).to_table().to_pylist() for name in JOB.tables}


def test_runs_and_merges_in_s3_equal_local_ones(tmp_path, s3, url, monkeypatch):
    inputs = crawl(tmp_path / "crawl")
    shard(inputs / "bad.warc.gz", "raise")
    with monkeypatch.context() as patch:
        patch.setattr("ibex.engine.lifecycle.SMALL_REDUCTION", 0)
        assert map_shards(JOB, inputs, url, RunOptions.of(workers=2)).exit_code == 3
    assert s3.exists(f"{url}/problems/words.jsonl")
    shard(inputs / "bad.warc.gz", "mended")
    assert [map_shards(JOB, inputs, url).shards_read for _ in range(2)] == [1, 0]
    assert not s3.exists(f"{url}/problems/words.jsonl")
    assert not s3.find(f"{url}/.ibex/words/scratch")
    map_shards(JOB, inputs, tmp_path / "local")
    merge_runs(JOB, [url], tmp_path / "merged")
    assert remote_tables(url) == tables(tmp_path / "local") == tables(tmp_path / "merged")
    assert str(status(url)).startswith("words: complete")


def test_readers_refuse_while_tables_are_swapped(tmp_path, s3, url, monkeypatch):
    move, seen = Store.move_to, []

    def watched_move(source, target):
        with pytest.raises(IbexError, match="not complete"):
            open_result(url, "words")
        seen.append(json.loads(s3.cat(f"{url}/run.json"))["complete"])
        move(source, target)

    map_shards(JOB, crawl(tmp_path / "crawl", shards=1), url)
    monkeypatch.setattr(Store, "move_to", watched_move)
    map_shards(JOB, crawl(tmp_path / "crawl", shards=2), url)
    assert seen == [False] * 4
    assert open_result(url, "words").record["pages"] == 8


def test_the_empty_lock_of_a_copied_folder_is_no_lease(s3, url, capsys):
    lock = Store.at(url) / ".ibex/words/lock"
    s3.pipe(lock.root, b"")
    with locked(lock, "words", Store.at(url)) as check:
        check()
    assert "Waiting" not in capsys.readouterr().err


def test_one_run_at_a_time_and_a_dead_one_does_not_block(tmp_path, s3, url):
    inputs, lock = crawl(tmp_path / "crawl"), Store.at(url) / ".ibex/words/lock"
    with locked(lock, "words", Store.at(url)), pytest.raises(IbexError, match="another `ibex words`"):
        map_shards(JOB, inputs, url)
    s3.pipe(lock.root, json.dumps({"host": "elsewhere", "pid": 1, "time": time.time() - 600}).encode())
    assert map_shards(JOB, inputs, url).pages == 12


def test_a_missing_bucket_or_a_strangers_file_gets_one_line(tmp_path, s3, url):
    inputs = crawl(tmp_path / "crawl")
    with pytest.raises(UsageError, match="cannot write to s3://absent/out"):
        map_shards(JOB, inputs, "s3://absent/out")
    for wrong in (f"{url}/*", "s3://", "s3://key:secret@bucket/out", "ftp://127.0.0.1/out"):
        with pytest.raises(UsageError) as refusal:
            map_shards(JOB, inputs, wrong)
        assert "secret" not in str(refusal.value)
    s3.pipe(f"{url}/counts/mine.csv", b"mine")
    with pytest.raises(UsageError, match=r"mine\.csv is in the way"):
        map_shards(JOB, inputs, url)
