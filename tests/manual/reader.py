"""Follows examples as a reader would, in one folder and one after the other."""

import os
import re
import shutil
import signal
import socket
import subprocess
import sys
import time
import tomllib
from contextlib import suppress
from importlib.util import find_spec
from urllib.request import ProxyHandler, build_opener

import pytest

from tests.manual.examples import ROOT, lines_not_in

# They install, need root, or are the checks themselves. .ci/run runs them, or the tests of SLURM do.
ELSEWHERE = re.compile(
    r"apt-get |(\S+=\$\()?\.ci/|scripts/(maintenance/)?[\w-]+( |$)"
    r"|pytest |sbatch |\. \.venv|(micromamba|conda) "
)
# They take minutes, or rewrite the shipped models.
LONG = re.compile(r"python (?:-m )?((?:benchmarks|scripts)\S+)")
EXTRAS = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["optional-dependencies"]
_REMOTE = re.compile(r"(?<!--contact )(?<!url=\")\b(?:https?|tcp)://(?!127\.0\.0\.1|localhost)\S+")


class Reader:
    def __init__(self, folder, environment, stack, web):
        self.folder, self.environment, self.stack = folder, environment, stack
        self.variables = ""
        with socket.create_server(("127.0.0.1", 0)) as free:
            self.port = free.getsockname()[1]
        self.stand_ins = {
            r"https://(site\.example|data\.commoncrawl\.org)": lambda: web,
            r"\b8000\b": lambda: str(self.port),
            r"tcp://head:8786": self._dask_cluster,
            r"s3://my-bucket": self._bucket,
            r"/shared/": lambda: "",
            r"/usr/share/dictd/\S+": lambda: "hi-en.tsv",
            r"--slurm\b": lambda: "--slurm --dry-run",
            r"--port 8080": lambda: "",
            r"workers=\d+": lambda: "workers=1",
        }

    def bring(self, belongings, examples):
        """Everything but the folders that the examples make before they read them."""
        text = "\n".join(example.text for example in examples)
        for path in belongings.iterdir():
            first = re.search(rf"(--out |out=\")?(?<![\w/-])(/shared/)?{re.escape(path.name)}/", text)
            if path.is_symlink() or path.is_file():
                shutil.copy(path, self.folder, follow_symlinks=False)
            elif first and not first[1]:
                shutil.copytree(path, self.folder / path.name)

    def follow(self, example):
        text = example.text
        for pattern, stand_in in self.stand_ins.items():
            text = re.sub(pattern, lambda _, made=stand_in: made(), text)
        assert not _REMOTE.search(text) or "pip install" in text, (
            f"no loopback stand-in for a host in: {text}"
        )
        if example.file:
            (self.folder / example.file).write_text(text)
        elif example.language == "python":
            self._python(text)
        else:
            output = self._shell(text)
            assert not lines_not_in(output, example.shown), f"{text} printed:\n{output}"

    def _python(self, text):
        if "Slurm(" in text:  # The tests of SLURM submit jobs; this checks the call up to that point.
            text = text.replace("Slurm(", "Slurm(dry_run=True, ")
            assert "A dry run starts no workers" in self._run([sys.executable, "-c", text], expected=1)
            return
        (self.folder / "example.py").write_text(text)
        self._run([sys.executable, "example.py"])

    def _shell(self, text):
        if re.fullmatch(r"\w+=\S+", text):
            self.variables += f"{text}\n"
        elif "pip install" in text:
            named = re.search(r"\[(.*?)\]", text)
            assert not named or set(named[1].split(",")) <= set(EXTRAS), text
        elif program := LONG.match(text):
            _check_flags(program[1], text)
        elif text.startswith("ibex serve"):
            return self._serve(text)
        elif text.endswith("&"):
            self._start(text[:-1])
            _wait_for(self.port)
        elif not ELSEWHERE.match(text) and (
            "--multilingual" not in text or find_spec("sentence_transformers")
        ):
            return self._run(["bash", "-euo", "pipefail", "-c", self.variables + text])
        return ""

    def _run(self, command, expected=0):
        options = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "stdin": subprocess.DEVNULL}
        done = subprocess.run(command, cwd=self.folder, env=self.environment, text=True, **options)
        assert done.returncode == expected, f"{command[-1]}\n{done.stdout}"
        assert expected or not re.search(r"^(Traceback|Error)", done.stdout, re.MULTILINE), done.stdout
        return done.stdout

    def _start(self, text):
        options = {"stdout": subprocess.PIPE, "text": True, "start_new_session": True}
        process = subprocess.Popen(["bash", "-c", text], cwd=self.folder, env=self.environment, **options)
        self.stack.enter_context(process)
        self.stack.callback(os.killpg, process.pid, signal.SIGKILL)
        return process

    def _serve(self, text):
        url = self._start(f"{text} --port 0").stdout.readline().split()[-1]
        with build_opener(ProxyHandler({})).open(f"{url}?q=salt") as page:
            assert b"Cartographer" in page.read()
        return f"Serving on {url}"

    def _dask_cluster(self):
        from distributed import LocalCluster

        cluster = LocalCluster(n_workers=1, threads_per_worker=1, host="127.0.0.1", dashboard_address=None)
        return self.stack.enter_context(cluster).scheduler_address

    def _bucket(self):
        moto = pytest.importorskip("moto.server").ThreadedMotoServer("127.0.0.1", 0, verbose=False)
        moto.start()
        self.stack.callback(moto.stop)
        self.environment = {
            name: value for name, value in self.environment.items() if not name.startswith("AWS_")
        }
        self.environment |= {
            "AWS_ENDPOINT_URL": f"http://127.0.0.1:{moto.get_host_and_port()[1]}",
            "AWS_EC2_METADATA_DISABLED": "true",
            **dict.fromkeys(("AWS_CONFIG_FILE", "AWS_SHARED_CREDENTIALS_FILE"), os.devnull),
            **dict.fromkeys(("AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY"), "dummy"),
        }
        fill = "s3.mkdir('my-bucket'); s3.put_file('crawl/example.warc.gz', 'my-bucket/crawl-2026/a.warc.gz')"
        self._run([sys.executable, "-c", f"import s3fs; s3 = s3fs.S3FileSystem(); {fill}"])
        return "s3://my-bucket"


def _check_flags(program, text):
    path = ROOT / program.removesuffix(".py").replace(".", "/")
    source = (path / "__main__.py" if path.is_dir() else path.with_suffix(".py")).read_text()
    assert not [flag for flag in re.findall(r"(?<= )--[\w-]+", text) if f'"{flag}"' not in source], text


def _wait_for(port):
    for _ in range(600):
        with suppress(ConnectionError), socket.create_connection(("127.0.0.1", port)):
            return
        time.sleep(0.05)
    pytest.fail(f"nothing listens on port {port}")
