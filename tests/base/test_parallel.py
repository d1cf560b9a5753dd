"""Work on worker processes."""

import os

from horsemat._base.parallel import ParallelMap
from horsemat._base.workers.context import WorkerLost, checkpoint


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
    assert list(results) == [["a", "its worker process died (Aborted)", "b"], ["c"]]
