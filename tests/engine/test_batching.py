from ibex.archive import Shard, list_shards
from ibex.engine.mapping.batching import TaskQueue
from ibex.engine.resume import plan
from ibex.engine.resume.plan import MB, Piece
from tests.engine.jobs import crawl


def drain(tasks, bytes_read):
    taken = []
    while task := tasks.take():
        entries = [piece.entry("") for piece in task]
        for entry in entries:
            entry.bytes_read = bytes_read
        tasks.finish(task, entries, seconds=len(task) * max(bytes_read / (100 * MB), 0.001))
        taken.append(task)
    return taken


def test_tasks_shrink_towards_the_end_and_hold_each_piece_once():
    pieces = [Piece(Shard(f"{number}", size=4 * MB)) for number in range(500)]
    taken = drain(TaskQueue(pieces, workers=2, host_connections=1), 4 * MB)
    assert [piece for task in taken for piece in task] == pieces
    assert max(map(len, taken)) > 10
    assert [len(task) for task in taken[-8:]] == [1] * 8


def test_shards_of_unknown_size_are_batched_once_they_prove_small():
    pieces = [Piece(Shard(f"{number}", host="a.example")) for number in range(20_000)]
    assert len(drain(TaskQueue(pieces, workers=2, host_connections=4), 1000)) < 300
    assert len(drain(TaskQueue(pieces[:50], workers=2, host_connections=4), 1000 * MB)) == 50


def test_a_busy_host_does_not_hold_up_the_others():
    hosts = ["a.example"] * 5 + ["b.example"] + [None] * 3
    pieces = [Piece(Shard(f"{number}", size=900 * MB, host=host)) for number, host in enumerate(hosts)]
    tasks = TaskQueue(pieces, workers=100, host_connections=2)
    started = [str(task[0].shard.host) for task in iter(tasks.take, [])]
    assert sorted(started) == ["None"] * 3 + ["a.example"] * 2 + ["b.example"]


def test_the_last_pieces_are_small_so_that_workers_end_together(tmp_path, monkeypatch):
    monkeypatch.setattr(plan, "SMALLEST_PIECE", 1000)
    monkeypatch.setattr(plan, "PIECES_PER_WORKER", 20)
    shards = list_shards(crawl(tmp_path, shards=20, pages=40))
    pieces = plan.Plan(new=shards).pieces(workers=1, host_connections=1)
    assert sum(piece.shard.size for piece in pieces) == sum(shard.size for shard in shards)
    tasks, order = TaskQueue(pieces, workers=1, host_connections=1), []
    while task := tasks.take(singly=True):
        order += task
    assert {piece.of for piece in order[:16]} == {1}
    assert all(piece.shard.size < order[0].shard.size / 3 for piece in order[-8:])
