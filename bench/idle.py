"""What the idle daemon holds and spends after a training, and after 20,000 more deliveries."""

import time

from bench.mailbox import (
    BIG_MAILDIR,
    children,
    cpu_seconds,
    many,
    resident_megabytes,
    rig,
    stream,
    user_with_history,
    wait_until_judged,
)

IDLE_SECONDS = 60
DELIVERIES = 20_000
AT_A_TIME = 500


def idle_cost(pid):
    before = cpu_seconds(pid)
    time.sleep(IDLE_SECONDS)
    share = (cpu_seconds(pid) - before) / IDLE_SECONDS
    return f"{resident_megabytes(pid):.1f} MB resident, {share:.3%} of a core"


def main():
    with rig(settings=BIG_MAILDIR) as (server, hamkeep):
        user = user_with_history(server, len(stream()))
        hamkeep.configure(user)
        daemon = hamkeep.start()
        pid = daemon.process.pid
        daemon.wait_until(
            lambda: "trained on" in daemon.log.partition("has read the mail")[2], timeout=600
        )
        mail = many([raw for _, raw in stream()], DELIVERIES + 10)
        user.deliver_all(mail[:10])
        wait_until_judged(hamkeep, daemon, 10)
        print(f"idle: {idle_cost(pid)}")
        for done in range(AT_A_TIME, DELIVERIES + 1, AT_A_TIME):
            batch = mail[10 + done - AT_A_TIME : 10 + done]
            server.fill(user, "INBOX", batch, seen=False, seconds_apart=0)
            wait_until_judged(hamkeep, daemon, 10 + done)
            if done % 5_000 == 0:
                daemon.wait_until(lambda: not children(pid), timeout=600)
                time.sleep(1)
                print(f"after {done:,} deliveries: {resident_megabytes(pid):.1f} MB", flush=True)


if __name__ == "__main__":
    main()
