import time


def wait_until(condition, what=None, *, timeout=30.0, interval=0.02):
    """Poll `condition` and return its first true result. `what` names it in the failure."""
    deadline = time.monotonic() + timeout
    while not (result := condition()):
        if time.monotonic() > deadline:
            raise TimeoutError(f"waited {timeout:g} s for {what or condition.__qualname__}")
        time.sleep(interval)
    return result
