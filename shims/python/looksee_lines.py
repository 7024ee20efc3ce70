"""Tells which lines of the changed files run. The format is described in src/app/coverage/line-coverage.ts."""
import dis
import json
import os
import sys
import threading
import time

# A line in a hot loop is told again only after this many seconds.
QUIET_FOR = 0.02


def lines_of(code):
    inner = (one for one in code.co_consts if hasattr(one, "co_code"))
    return {line for _, line in dis.findlinestarts(code) if line}.union(*map(lines_of, inner))


def start(folder):
    with open(os.path.join(folder, "files.json"), encoding="utf-8") as file:
        numbers = {path: number for number, path in enumerate(json.load(file)) if path.endswith(".py")}
    tracers, told = {}, {}

    def write(name, text=""):
        try:
            with open(os.path.join(folder, name), "a", encoding="utf-8") as file:
                file.write(text)
        except OSError:
            pass

    def tracer_for(name, number):
        def trace(frame, event, _):
            place, now = (number, frame.f_lineno), time.monotonic()
            if event == "line" and now - told.get(place, -1) > QUIET_FOR:
                told[place] = now
                write("%d-%d" % place)
            return trace

        with open(name, "rb") as source:
            write("%d.lines" % number, "".join("%d\n" % line for line in lines_of(compile(source.read(), name, "exec"))))
        return trace

    def on_call(frame, _event, _arg):
        name = frame.f_code.co_filename
        if name not in tracers:
            number = numbers.get(os.path.realpath(name))
            tracers[name] = None if number is None else tracer_for(name, number)
        return tracers[name]

    if numbers:
        threading.settrace(on_call)
        sys.settrace(on_call)
