from threading import Semaphore

from builder.periodic import PeriodicThread
from tests.support.publishing import PATIENCE


def test_a_duty_that_keeps_failing_is_logged_once_and_holds_up_no_other(caplog):
    done = Semaphore(0)
    ticker = PeriodicThread("test", 0, lambda: 1 / 0, done.release)
    ticker.start()
    assert all(done.acquire(timeout=PATIENCE) for _ in range(3))
    ticker.close()
    assert [record.levelname for record in caplog.records] == ["ERROR"]
