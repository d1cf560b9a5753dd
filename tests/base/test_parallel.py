"""Work on worker processes."""

import os
import time

from helpers import IS_WINDOWS
from horsemat._base.parallel import ParallelMap
from horsemat._base.workers import wire
from horsemat._base.workers.context import WorkerLost, checkpoint
from horsemat._base.workers.pool import WorkerPool

DIED = f"its worker process died ({'exit status 0xC0000409' if IS_WINDOWS else 'Aborted'})"


def steps(names):
    done = []
    for name in names:
        try:
            checkpoint(name)
            done.append(os.abort() if name == "bad" else name)
        except WorkerLost as cause:
            done.append(str(cause))
    return done


def test_a_task_goes_on_past_the_step_that_crashed_it():
    results = ParallelMap(None, 2, None)(steps, [["a", "bad", "b"], ["c"]], print, "workers")
    assert list(results) == [["a", DIED, "b"], ["c"]]


def test_a_crash_among_quick_tasks_costs_only_its_own_step():
    items = [["bad" if index in (700, 701, 1500) else str(index)] for index in range(2000)]
    expected = [[DIED] if each == ["bad"] else each for each in items]
    assert list(ParallelMap(None, 2, None)(steps, items, print, "workers")) == expected


def test_messages_of_any_size_arrive_whole():
    items = [bytes([size % 251]) * size for size in (0, 1, 65500, 65536, 3_000_000, 7) * 4]
    assert list(ParallelMap(None, 2, None)(bytes, items, print, "workers")) == items


def with_short_idle_timeout(item):
    wire.IDLE_SECONDS = 0.05
    return item


def test_a_worker_outlasts_a_pause_of_its_parent():
    environment = {**os.environ, "KEEPS_THIS_WORKER_FROM_OTHER_TESTS": "1"}
    pool = WorkerPool(with_short_idle_timeout, range(4), lambda _, cause: cause, None, environment)
    results = []
    for result in pool.run(count=1, ahead=1):
        results.append(result)
        time.sleep(0.15)
    assert results == [0, 1, 2, 3]
