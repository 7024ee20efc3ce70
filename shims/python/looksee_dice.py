"""Gives `random` the same numbers on both sides. The format is described in src/app/dice/protocol.ts."""
import contextvars
import functools
import hashlib
import itertools
import os
import random
import re
import socket
import sys

REQUEST_LINE = re.compile(rb"([A-Z]{3,7}) (/[^ ?]*)\S* HTTP/1")
THROWS = """betavariate choice choices expovariate gauss normalvariate randint random randrange sample shuffle
triangular uniform""".split()


class Thrower:
    """The dice of a process's start, or of one request. Without a name they are real."""

    def __init__(self, name):
        self.name, self.generator = name, None

    def claim(self, folder):
        name, self.name = self.name, None
        for kind in ("pass", "start") if name else ():
            try:
                with open(os.path.join(folder, kind), encoding="utf-8") as file:
                    stem = "%s-%s" % (file.read(), hashlib.sha256(name).hexdigest()[:16])
                claims = (os.path.join(folder, "%s-%d" % (stem, count)) for count in itertools.count())
                free = next(claim for claim in claims if not os.path.exists(claim))
                open(free, "x", encoding="utf-8").close()
            except OSError:
                continue
            self.generator = random.Random(os.path.basename(free))
            break
        return self.generator


def start(folder):
    request = contextvars.ContextVar("looksee_dice", default=None)
    process = {"seeds_itself": False}

    def begin_process():
        process["start"] = Thrower(b"python")

    def generator():
        is_starting = not request.get() and os.path.exists(os.path.join(folder, "start"))
        thrower = process["start"] if is_starting else request.get()
        return thrower and not process["seeds_itself"] and thrower.claim(folder)

    def loaded(name, real):
        def throw(*args, **named):
            own = generator()
            return (getattr(own, name) if own else real)(*args, **named)

        # Like the real one, and unlike a function, this does not become a method of a class that keeps it.
        return functools.update_wrapper(functools.partial(throw), real)

    def seed(a=None, *rest, real=random.seed, **named):
        # Gunicorn seeds each worker from the system's randomness.
        is_by_server = sys._getframe(1).f_globals.get("__name__", "").startswith("gunicorn")
        process["seeds_itself"] = a is not None and not is_by_server
        real(a, *rest, **named)

    def hear(data):
        line = REQUEST_LINE.match(data)
        if line:
            request.set(Thrower(line.group(2) if line.group(1) == b"GET" else None))

    def recv(self, *args, real=socket.socket.recv):
        data = real(self, *args)
        hear(data)
        return data

    def recv_into(self, buffer, *args, real=socket.socket.recv_into, **named):
        count = real(self, buffer, *args, **named)
        hear(bytes(memoryview(buffer).cast("B")[: min(count, 2048)]))
        return count

    begin_process()
    os.register_at_fork(after_in_child=begin_process)
    for name in THROWS:
        setattr(random, name, loaded(name, getattr(random, name)))
    random.seed, socket.socket.recv, socket.socket.recv_into = seed, recv, recv_into
