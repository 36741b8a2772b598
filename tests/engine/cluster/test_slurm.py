"""Runs on a real SLURM: the throwaway one of `.ci/slurm`, never a site's own."""

import os
import re
import shlex
import shutil
import signal
import stat
import subprocess
from contextlib import contextmanager
from pathlib import Path

import dask
import pandas as pd
import psutil
import pytest

from ibex.engine.cluster import Cluster, Slurm, connect
from ibex.engine.cluster.slurm.jobqueue import SLURMCluster
from ibex.errors import IbexError
from tests.engine.cluster.support import (
    IBEX,
    ROOT,
    all_workers,
    eventually,
    is_gone,
    jobs_that_reached,
    listening,
    result_of,
    run,
    script,
)
from tests.warcs import write_warc


def slurm(*command):
    return run(command, check=True).stdout.split()


def has_throwaway_slurm():
    if not (os.environ.get("SLURM_CONF") and shutil.which("sinfo")):
        return False
    return "ClusterName=throwaway" in Path(os.environ["SLURM_CONF"]).read_text()


pytestmark = pytest.mark.skipif(not has_throwaway_slurm(), reason="needs the SLURM of .ci/slurm")
ONE_JOB = {"jobs": 1, "cores": 1, "memory": "1GB"}
PAGES = [[f"https://site{n}.example/", f"text {n}"] for n in range(4)]
MORE_PAGES = [[f"https://site{n}.example/", f"text {n}"] for n in range(9)]


def queue(*filters):
    return slurm("squeue", "--noheader", "--format=%i", *filters)


def state_of(job):
    return slurm("squeue", "--noheader", "--states=all", f"--jobs={job}", "--format=%T")[0]


def submit(folder, *arguments):
    options = ["--parsable", f"--chdir={folder}", "--output=log"]
    return run(["sbatch", *options, *arguments], check=True).stdout.strip()


def final_state(job):
    eventually(lambda: job not in queue())
    return state_of(job)


def node_count():
    return len(set(slurm("sinfo", "--noheader", "--Node", "--format=%N")))


@contextmanager
def cut_off(node):
    folder = Path(os.environ["SLURM_CONF"]).parent
    run([ROOT / ".ci/slurm", "unplug", folder, node], check=True)
    try:
        yield
    finally:
        run([ROOT / ".ci/slurm", "plug", folder, node], check=True)
        run(["scontrol", "update", f"NodeName={node}", "State=RESUME"])
        eventually(lambda: slurm("sinfo", "--noheader", "--partition=main", "--format=%T") == ["idle"])


@pytest.fixture(autouse=True)
def empty_queue_afterwards():
    before = set(queue())
    yield
    if left := set(queue()) - before:
        slurm("scancel", *left)
    assert not left


@pytest.fixture(scope="module")
def harvested(tmp_path_factory):
    """A crawl, and the tables of a local run."""
    folder = tmp_path_factory.mktemp("harvest")
    things = {"Dune": "ISBN 978-0-441-17271-9", "Acetone": "CAS 67-64-1", "Ethanol": "CAS 64-17-5"}
    for site in range(4):
        pages = [
            (f"https://shop{site}.example/{name}", f"<title>{name}</title><h1>{name}</h1><p>{identifier}</p>")
            for name, identifier in things.items()
        ]
        write_warc(folder / f"crawl/{site}.warc.gz", pages)
    run([IBEX, "harvest", folder / "crawl", "--out", folder / "local"], check=True)
    assert len(tables(folder / "local")["entities"]) == 3
    return folder / "crawl", tables(folder / "local")


def tables(out):
    return {name: pd.read_parquet(out / name).to_csv().splitlines()[1:] for name in ("entities", "mentions")}


def held_driver(folder, cluster, setup="", pages=PAGES):
    for number, (url, text) in enumerate(pages):
        # Large enough to be a task of its own.
        write_warc(folder / f"crawl/{number}.warc", [(url, text.ljust(1_500_000))])
    source = f"""
        from pathlib import Path
        from ibex.engine import RunOptions, map_shards
        from ibex.engine.cluster import Cluster, Slurm
        from ibex.engine.cluster.slurm import commands as slurm
        from tests.engine.cluster.support import held_job
        {setup}
        here = Path(__file__).parent
        map_shards(held_job(here), [here / "crawl"], here / "out", RunOptions(cluster={cluster!r}))
    """
    return script(folder, source)


def test_worker_jobs_give_the_tables_of_a_local_run(harvested, tmp_path):
    crawl, expected = harvested
    flags = "--slurm --jobs 2 --cores 1 --memory 2GB --directive=--exclusive"
    done = run([IBEX, "harvest", crawl, "--out", "ids", *flags.split()], cwd=tmp_path)
    assert done.returncode == 0, done.stderr
    assert tables(tmp_path / "ids") == expected
    assert not list((tmp_path / "state/ibex").iterdir())


def test_one_allocation_gives_the_tables_of_a_local_run(harvested, tmp_path, monkeypatch):
    crawl, expected = harvested
    monkeypatch.setenv("PATH", str(Path(IBEX).parent), prepend=os.pathsep)
    size = ["--nodes=2", "--cpus-per-task=2", "--mem=8G"]
    job = submit(tmp_path, *size, ROOT / "scripts/harvest.sbatch", crawl, "--out", "ids")
    assert final_state(job) == "COMPLETED", (tmp_path / "log").read_text()
    assert tables(tmp_path / "ids") == expected


def test_jobs_that_time_out_or_are_cancelled_midway_are_replaced(tmp_path, start):
    mapping, reducing = tmp_path / "hold-map", tmp_path / "hold-reduce"
    mapping.touch()
    reducing.touch()
    driver = start(held_driver(tmp_path, Cluster(slurm=Slurm(**ONE_JOB))), stderr=subprocess.PIPE)

    [first] = eventually(lambda: jobs_that_reached(mapping))
    slurm("scontrol", "update", f"JobId={first}", "EndTime=now+5")
    eventually(lambda: len(jobs_that_reached(mapping)) == 2)
    mapping.unlink()
    [second] = eventually(lambda: jobs_that_reached(reducing))
    slurm("scancel", second)
    eventually(lambda: len(set(jobs_that_reached(reducing))) == 2)
    reducing.unlink()

    assert (driver.wait(90), driver.stderr.read()) == (0, "")
    assert state_of(second) == "CANCELLED"
    assert pd.read_parquet(tmp_path / "out/texts").values.tolist() == PAGES


def test_a_task_that_outlasts_every_job_is_not_blamed_and_ends_the_run(tmp_path, start):
    mapping = tmp_path / "hold-map"
    mapping.touch()
    # So one blamed loss would fail the shard.
    setup = "from ibex.engine.cluster.slurm import site; site.ALLOWED_FAILURES = 0"
    driver = start(held_driver(tmp_path, Cluster(slurm=Slurm(**ONE_JOB)), setup), stderr=subprocess.PIPE)
    for count in (1, 2, 3):
        eventually(lambda count=count: len(jobs_that_reached(mapping)) == count)
        slurm("scontrol", "update", f"JobId={jobs_that_reached(mapping)[-1]}", "EndTime=now+10")
    assert driver.wait(90) == 1
    assert "2 jobs in a row reached their time limit" in driver.stderr.read()
    mapping.unlink()
    run(held_driver(tmp_path, Cluster()), check=True)
    assert pd.read_parquet(tmp_path / "out/texts").values.tolist() == PAGES


@pytest.mark.parametrize("mode", ["jobs", "allocation"])
def test_the_work_of_a_node_that_is_cut_off_goes_to_the_other(tmp_path, start, monkeypatch, mode):
    monkeypatch.setenv("DASK_DISTRIBUTED__COMM__TIMEOUTS__TCP", "11s")  # The least that Dask takes.
    mapping = tmp_path / "hold-map"
    mapping.touch()
    if mode == "jobs":
        two_nodes = Slurm(jobs=2, cores=1, memory="1GB", directives=["--exclusive"])
        driver = start(held_driver(tmp_path, Cluster(slurm=two_nodes), pages=MORE_PAGES))
    else:
        command = shlex.join(held_driver(tmp_path, Cluster(slurm=Slurm()), pages=MORE_PAGES))
        job = submit(tmp_path, "--nodes=2", "--no-kill", "--wrap", command)
    eventually(lambda: len(jobs_that_reached(mapping)) == 2)  # Both nodes are in the middle of a task.
    with cut_off("node2"):
        mapping.unlink()
        eventually(lambda: (tmp_path / "read").read_text().count("\n") > len(MORE_PAGES))
        # What SLURM does by itself after five minutes.
        slurm("scontrol", "update", "NodeName=node2", "State=DOWN", "Reason=silent")
        assert driver.wait(90) == 0 if mode == "jobs" else final_state(job) == "COMPLETED"
    assert pd.read_parquet(tmp_path / "out/texts").values.tolist() == MORE_PAGES


def test_a_job_that_runs_on_without_its_workers_is_replaced(tmp_path, monkeypatch):
    monkeypatch.setattr("ibex.engine.cluster.slurm.jobs.REJOIN_SECONDS", 0.5)
    with connect(Cluster(slurm=Slurm(**ONE_JOB)), str(tmp_path)) as session:
        first, [worker] = result_of(session, os.getenv, "SLURM_JOB_ID"), all_workers(session)
        worker.parent().parent().suspend()  # Its nanny.
        worker.kill()
        assert result_of(session, os.getenv, "SLURM_JOB_ID") != first
        assert final_state(first) == "CANCELLED"


def test_the_driver_and_the_nodes_may_use_different_interfaces(tmp_path):
    subnet = slurm("sinfo", "--noheader", "--format=%o")[0].rpartition(".")[0]
    [bridge] = [name for name, links in psutil.net_if_addrs().items() if links[0].address == f"{subnet}.1"]
    with connect(
        Cluster(slurm=Slurm(**ONE_JOB, interface="eth0", scheduler_interface=bridge)), str(tmp_path)
    ) as session:
        assert "--interface eth0" in " ".join(all_workers(session)[0].parent().parent().cmdline())
        assert session.client.scheduler.address.startswith(f"tls://{subnet}.1:")


def test_at_a_sites_cap_the_run_goes_on_with_the_jobs_that_it_has(tmp_path):
    capped = Cluster(slurm=Slurm(jobs=3, cores=1, memory="1GB", partition="capped"))
    room = Path(os.environ["SLURM_CONF"]).with_name("room")
    room.touch()
    with connect(capped, str(tmp_path)) as session:
        assert type(session.client.cluster) is SLURMCluster
        eventually(lambda: re.match("1 of 3 workers, .*QOSMaxSubmitJobPerUserLimit", session.note()), session)
        first = result_of(session, os.getenv, "SLURM_JOB_ID")
        slurm("scancel", first)
        eventually(lambda: first not in queue())
        room.touch()
        assert result_of(session, os.getenv, "SLURM_JOB_ID") != first


def test_a_site_that_wants_memory_per_cpu(tmp_path):
    settings = Slurm(jobs=1, cores=2, partition="percpu", directives=["--mem-per-cpu=700"])
    with connect(Cluster(slurm=settings), str(tmp_path)) as session:
        all_workers(session)
        limits = session.client.run(lambda dask_worker: dask_worker.memory_manager.memory_limit >> 20)
        assert list(limits.values()) == [700, 700]
        assert result_of(session, os.getenv, "SLURM_MEM_PER_CPU") == "700"


def test_an_allocation_stops_before_its_walltime_and_then_continues(tmp_path):
    mapping = tmp_path / "hold-map"
    mapping.touch()
    driver = held_driver(tmp_path, Cluster(slurm=Slurm()), setup="slurm.Walltime.ASK_EVERY_SECONDS = 0.5")
    arguments = ["--time=5", "--wrap", shlex.join(driver)]
    job = submit(tmp_path, *arguments)
    eventually(lambda: jobs_that_reached(mapping))
    slurm("scontrol", "update", f"JobId={job}", "EndTime=now+17")
    assert final_state(job) == "FAILED"  # Its own exit, not SLURM's TIMEOUT.
    assert "submit the same command again" in (tmp_path / "log").read_text()

    mapping.unlink()
    assert final_state(submit(tmp_path, *arguments)) == "COMPLETED"
    assert pd.read_parquet(tmp_path / "out/texts").values.tolist() == PAGES
    read = (tmp_path / "read").read_text().split()
    assert read.count(read[0]) == 1


def test_inside_a_job_workers_get_its_nodes_cores_and_memory(tmp_path):
    source = """
        import os
        from ibex.engine.cluster import Cluster, Slurm, connect
        from tests.engine.cluster.support import all_workers, eventually
        for cluster in Cluster(), Cluster(slurm=Slurm()):
            with connect(cluster, ".") as session:
                fork_server = all_workers(session)[0].parent()
                before = set(session.client.nthreads())
                (fork_server.parent() if cluster.slurm else fork_server).kill()
                eventually(lambda: set(session.client.nthreads()) - before, session)
                all_workers(session)
                limits = session.client.run(lambda dask_worker: dask_worker.memory_manager.memory_limit >> 20)
                nodes = session.client.run(os.getenv, "SLURMD_NODENAME")
                print(len(limits), len(set(nodes.values())), *set(limits.values()))
    """
    nodes = node_count()
    size = [f"--nodes={nodes}", "--cpus-per-task=1", "--mem=1000"]
    final_state(submit(tmp_path, *size, "--wrap", shlex.join(script(tmp_path, source))))
    assert (tmp_path / "log").read_text() == f"1 1 800\n{nodes} {nodes} 800\n"


def test_steps_that_cannot_start_end_the_run_with_their_log(tmp_path):
    source = """
        from ibex.engine.cluster import Cluster, Slurm, connect
        from tests.engine.cluster.support import all_workers
        with connect(Cluster(slurm=Slurm()), ".", preload=["absent_module"]) as session:
            all_workers(session)
    """
    assert final_state(submit(tmp_path, "--wrap", shlex.join(script(tmp_path, source)))) == "FAILED"
    message = (tmp_path / "log").read_text().splitlines()[-1]
    assert re.search(r"could not start: .*absent_module.* srun: error: .* Log: /.*\.log", message)


def test_work_starts_with_the_first_job_and_the_key_stays_private(tmp_path):
    more_than_fit = Slurm(jobs=node_count() + 1, cores=1, memory="1GB", directives=["--exclusive"])
    with connect(Cluster(slurm=more_than_fit), str(tmp_path)) as session:
        assert result_of(session, abs, -1) == 1
        eventually(lambda: "1 job queued: Resources" in session.note(), session)
        key = session.client.security.tls_client_key.splitlines()[1]
        [holder] = [path for path in tmp_path.rglob("*") if path.is_file() and key in path.read_text()]
        assert [stat.S_IMODE(path.stat().st_mode) for path in (holder, holder.parent)] == [0o600, 0o700]
        job = result_of(session, os.getenv, "SLURM_JOB_ID")
        worker = psutil.Process(result_of(session, os.getpid))
        batch = slurm("scontrol", "write", "batch_script", job, "-")
        assert key not in str([batch, worker.cmdline(), worker.environ()])
        assert all(address.startswith("tls://") for address in session.client.nthreads())
        assert len(result_of(session, lambda: listening(psutil.Process()))) == 1
        assert session.client.scheduler_info()["services"] == {}
        assert "INFO" not in (holder.parent / f"{job}.log").read_text()
    assert not holder.exists()


@pytest.mark.parametrize("with_watchdog", [False, True], ids=["driver", "driver-and-watchdog"])
def test_no_job_outlives_a_killed_driver(tmp_path, start, with_watchdog):
    before = set(queue())
    source = """
        import os, time
        from ibex.engine.cluster import Cluster, Slurm, connect
        more_than_fit = Slurm(jobs=4, cores=1, memory="1GB", directives=["--exclusive"])
        with connect(Cluster(slurm=more_than_fit), ".") as session:
            session.client.wait_for_workers(2)
            print(session.client.submit(os.getpid).result(), flush=True)
            time.sleep(600)
    """
    driver = start(script(tmp_path, source), stdout=subprocess.PIPE, cwd=tmp_path)
    worker = psutil.Process(int(driver.stdout.readline()))
    eventually(lambda: len(set(queue()) - before) == 4)
    [watchdog] = psutil.Process(driver.pid).children()
    if with_watchdog:
        watchdog.kill()
    driver.send_signal(signal.SIGKILL)
    eventually(lambda: set(queue()) <= before and is_gone(worker) and is_gone(watchdog))
    assert with_watchdog or not [*tmp_path.rglob("briefing.json"), *tmp_path.glob(".ibex-marker*")]


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        pytest.param({"partition": "absent"}, "refused the job: .*nvalid partition", id="partition"),
        pytest.param({"memory": "900GB"}, "refused the job: .*Memory specification", id="memory"),
        pytest.param({"partition": "percpu"}, "refused the job: .*--mem-per-cpu", id="site-rule"),
        pytest.param({"walltime": "soon"}, "refused the job: .*Invalid --time", id="walltime"),
    ],
)
def test_a_refused_job_ends_the_run(tmp_path, settings, message):
    with (
        pytest.raises(IbexError, match=message),
        connect(Cluster(slurm=Slurm(**ONE_JOB | settings)), str(tmp_path)) as session,
    ):
        result_of(session, abs, -1)


def test_flags_outrank_sbatchs_variables(tmp_path, monkeypatch):
    defaults = {
        "PARTITION": "none",
        "TIMELIMIT": "9-0",
        "MEM_PER_NODE": "900G",
        "CONSTRAINT": "none",
        "WAIT": "1",
    }
    for name, value in defaults.items():
        monkeypatch.setenv(f"SBATCH_{name}", value)
    settings = Slurm(**ONE_JOB, partition="main", walltime="7", directives=["--constraint=", "--hold"])
    with connect(Cluster(slurm=settings), str(tmp_path)):
        assert slurm("squeue", "--noheader", "--format=%P %l %m") == ["main", "7:00", "954M"]


def test_a_job_that_is_cancelled_in_the_queue_is_replaced(tmp_path):
    before = set(queue())
    with connect(Cluster(slurm=Slurm(**ONE_JOB, directives=["--hold"])), str(tmp_path)) as session:
        eventually(lambda: "1 job queued: JobHeld" in session.note(), session)
        [first] = set(queue()) - before
        slurm("scancel", first)
        [second] = eventually(lambda: set(queue()) - before - {first}, session)
        slurm("scontrol", "release", second)
        assert result_of(session, os.getenv, "SLURM_JOB_ID") == second


def test_a_job_that_would_wait_for_ever_ends_the_run(tmp_path):
    slurm("scontrol", "create", "PartitionName=brief", "Nodes=ALL", "MaxTime=5")
    try:
        with (
            pytest.raises(IbexError, match=r"will never start job \d+: PartitionTimeLimit"),
            connect(Cluster(slurm=Slurm(**ONE_JOB, partition="brief")), str(tmp_path)) as session,
        ):
            result_of(session, abs, -1)
    finally:
        slurm("scontrol", "delete", "PartitionName=brief")


@pytest.mark.parametrize(
    ("prologue", "cause"),
    [
        pytest.param("echo no such module >&2; exit 3", "no such module", id="dies"),
        pytest.param("rm {out}/.ibex-marker-*", "cannot reach --out", id="out"),
        # The script starts again where there is no network.
        pytest.param(
            '[[ -v ALONE ]] || ALONE=1 exec unshare --net "$0"',
            "cannot reach the scheduler",
            id="scheduler",
        ),
    ],
)
def test_workers_that_cannot_start_end_the_run_with_their_log(tmp_path, prologue, cause):
    with (
        dask.config.set({"jobqueue.slurm.job-script-prologue": [prologue.replace("{out}", str(tmp_path))]}),
        pytest.raises(IbexError, match=rf"job \d+ ended as FAILED .*{cause}") as raised,
        connect(Cluster(slurm=Slurm(**ONE_JOB)), str(tmp_path)) as session,
    ):
        all_workers(session)
    assert cause in Path(re.search("Log: (.*)", str(raised.value))[1]).read_text()
