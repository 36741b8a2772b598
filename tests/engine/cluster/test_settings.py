"""Flags, sizes and the batch script. None of this needs SLURM."""

import click
import dask
import pytest
from click.testing import CliRunner
from hypothesis import given
from hypothesis import strategies as st

from ibex.engine.cluster import Cluster, Slurm, batch_script, connect
from ibex.engine.cluster.resources import memory_size, usable_cores, usable_memory, workers_that_fit
from ibex.engine.cluster.slurm.allocation import cores_per_node
from ibex.engine.cluster.slurm.commands import seconds_of
from ibex.errors import UsageError
from ibex_cli.cluster_options import cluster_options
from tests.engine.cluster.support import run, script


@click.command()
@cluster_options
def command(cluster):
    return cluster


def parse(line):
    return CliRunner().invoke(command, line, standalone_mode=False, catch_exceptions=False).return_value


def script_lines(flags):
    return batch_script(parse(f"--slurm --dry-run {flags}")).splitlines()


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("", Cluster()),
        ("--workers 3 --worker-memory 2GB", Cluster(workers=3, worker_memory="2GB")),
        ("--scheduler tcp://head:8786", Cluster(scheduler="tcp://head:8786")),
        ("--slurm", Cluster(slurm=Slurm())),
        ("--slurm --jobs 2 --directive=--qos=long", Cluster(slurm=Slurm(2, directives=("--qos=long",)))),
    ],
)
def test_flags_become_one_cluster(line, expected):
    assert parse(line) == expected


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("--jobs 2", "--jobs needs --slurm"),
        ("--dry-run", "--dry-run needs --slurm"),
        ("--workers 0", "not in the range"),
        ("--workers 2 --slurm", "--workers and --slurm cannot be used together"),
        ("--scheduler head:1 --dashboard 8787", "has its own"),
        ("--slurm --worker-memory 2GB", "local workers only"),
        ("--slurm --partition 'a\nb'", "one line"),
    ],
)
def test_flags_that_do_not_go_together(line, message):
    with pytest.raises((UsageError, click.UsageError), match=message):
        parse(line)


def test_the_script_holds_the_flags_and_a_dry_run_writes_nothing(tmp_path):
    lines = script_lines(
        "--jobs 3 --cores 8 --memory 16G --partition long --account lab --walltime 1-00:00:00 "
        "--directive=--qos=low --directive '#SBATCH --constraint=ib'"
    )
    asked = ["--cpus-per-task=8", "--mem=16G", "-p long", "-A lab", "-t 1-00:00:00", "--qos=low"]
    assert {f"#SBATCH {text}" for text in [*asked, "--constraint=ib"]} <= set(lines)
    assert "-m ibex.engine.cluster.slurm.node tls://" in lines[-1]
    assert not (tmp_path / "state").exists()


def test_flags_outrank_and_add_to_dasks_configuration(tmp_path):
    site = {
        "cores": 4,
        "memory": "8GiB",
        "queue": "short",
        "account": "lab",
        "job-extra-directives": ["--qos=low"],
        "job-script-prologue": ["module load python"],
        "log-directory": str(tmp_path / "my logs"),
        "python": "/opt/my python",
        "interface": "ib0",
        "worker-extra-args": ["--worker-port", "9000:9100"],
    }
    with dask.config.set({f"jobqueue.slurm.{key}": value for key, value in site.items()}):
        lines = script_lines("--partition long --directive=--nice")
    asked = ["--cpus-per-task=4", "--mem=8G", "-p long", "-A lab", "--qos=low", "--nice"]
    assert {f"#SBATCH {text}" for text in asked} <= set(lines)
    assert any(line.startswith(f"#SBATCH --output='{tmp_path}/my logs/") for line in lines)
    assert lines[-2] == "module load python"
    assert lines[-1].startswith("exec '/opt/my python' ")
    assert " --worker-port 9000:9100 " in lines[-1] and lines[-1].endswith(" --interface ib0")
    assert not (tmp_path / "my logs").exists()


@pytest.mark.parametrize(
    ("site", "flags", "asked"),
    [
        ([], "--directive=--mem-per-cpu=2G", "2048M"),
        ([], "--memory 4G --directive '--mem-per-cpu 1500'", "1500M"),
        (["--mem-per-cpu=1G"], "", "1024M"),
        (["--qos=low --mem-per-cpu=1G"], "--memory 12G", "3072M"),
    ],
)
def test_memory_is_asked_for_per_cpu_where_a_directive_does_so(site, flags, asked):
    with dask.config.set({"jobqueue.slurm.job-extra-directives": site}):
        lines = script_lines(f"--cores 4 {flags}")
    assert [line for line in lines[:-1] if "--mem" in line] == [f"#SBATCH --mem-per-cpu={asked}"]


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("--cores 2", "--jobs 10 --cores 8 --memory 16GB"),
        ("--cores 2 --memory lots", "not a size"),
        ("--cores 2 --memory 16", "with a unit"),
        ("--cores 32 --memory 2GB", "too little"),
        ("--cores 2 --memory 4GB --directive=--array=1-4", "cannot keep track"),
        ("--cores 2 --memory 4GB --directive '-M other'", "SLURM_CLUSTERS"),
    ],
)
def test_jobs_that_cannot_work_are_refused(flags, message):
    with pytest.raises(UsageError, match=message):
        script_lines(flags)


def test_a_walltime_that_yaml_turned_into_a_number_is_refused():
    with dask.config.set({"jobqueue.slurm.walltime": 43200}), pytest.raises(UsageError, match="quotes"):
        script_lines("--cores 1 --memory 2GB")


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("", "needs --jobs"),
        ("--jobs 1", "sinfo is not on the PATH"),
        ("--jobs 1 --interface absent0", "absent0.* not a valid network interface"),
    ],
)
def test_a_run_that_cannot_begin(flags, message, tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    cluster = parse(f"--slurm --cores 1 --memory 1GB {flags}")
    with pytest.raises(UsageError, match=message), connect(cluster, str(tmp_path)):
        pass


@pytest.mark.parametrize("call", ["dry_run()", "ThreadPoolExecutor().submit(dry_run).result()"])
def test_loading_dask_jobqueue_leaves_ctrl_c_alone(tmp_path, call):
    source = f"""
        import signal
        from concurrent.futures import ThreadPoolExecutor
        from ibex.engine import cluster
        def dry_run():
            cluster.batch_script(cluster.Cluster(slurm=cluster.Slurm(1, 1, "1GB")))
        before = signal.getsignal(signal.SIGINT)
        {call}
        print(signal.getsignal(signal.SIGINT) is before)
    """
    assert run(script(tmp_path, source)).stdout == "True\n"


def test_a_jobs_size_cannot_be_set_from_inside_it(monkeypatch):
    monkeypatch.setenv("SLURM_JOB_ID", "7")
    with pytest.raises(UsageError, match="--cores has no effect"):
        script_lines("--cores 4")


@pytest.mark.parametrize(
    ("text", "size"),
    [("2GB", 2 * 10**9), ("2G", 2**31), ("2 g", 2**31), ("1.5GiB", 3 * 2**29), ("500M", 500 << 20)],
)
def test_memory_sizes(text, size):
    assert memory_size(text, "--memory") == size


@pytest.mark.parametrize("memory", [{"SLURM_MEM_PER_NODE": "900"}, {"SLURM_MEM_PER_CPU": "900"}])
def test_a_job_limits_cores_and_memory(memory, monkeypatch):
    for name, value in {"SLURM_CPUS_ON_NODE": "1", **memory}.items():
        monkeypatch.setenv(name, value)
    assert (usable_cores(), usable_memory()) == (1, 900 << 20)


def test_little_memory_means_fewer_workers(monkeypatch):
    monkeypatch.setenv("SLURM_MEM_PER_NODE", "800")
    assert workers_that_fit(8, usable_memory()) == 1


@given(st.integers(0, 400 * 86400))
def test_durations_as_squeue_prints_them(total):
    days, hours, minutes, seconds = total // 86400, total // 3600 % 24, total // 60 % 60, total % 60
    start = f"{days}-{hours:02}:{minutes:02}" if days else f"{hours}:{minutes:02}" if hours else minutes
    assert seconds_of(f"{start}:{seconds:02}") == total


@pytest.mark.parametrize("text", ["UNLIMITED", "NOT_SET", "INVALID", ""])
def test_what_is_no_duration(text):
    assert seconds_of(text) is None


@given(st.lists(st.tuples(st.integers(1, 512), st.integers(1, 20)), min_size=1))
def test_cores_per_node(runs):
    text = ",".join(f"{cores}(x{nodes})" if nodes > 1 else str(cores) for cores, nodes in runs)
    assert cores_per_node(text) == [cores for cores, nodes in runs for _ in range(nodes)]
