"""Loaded through PYTHONPATH into each Python process of an app, to give it the ports of its own side.

The format of the port map is described in src/app/network/protocol.ts.
"""
import importlib.machinery
import importlib.util
import json
import os
import re
import socket
import sys

FOLDER = os.environ.get("LOOKSEE_NETWORK", "")
LOOPBACK = re.compile(r"(?:(?:.+\.)?localhost\.?|(?:::ffff:)?127\.[\d.]+|0\.0\.0\.0|::1?|)$", re.I)
INTERNET = (socket.AF_INET, socket.AF_INET6)
NOWHERE = 1
noted = set()


def read_link(name):
    try:
        return os.readlink(os.path.join(FOLDER, str(name)))
    except OSError:
        return None


def make_link(name, target):
    try:
        os.symlink(str(target), os.path.join(FOLDER, str(name)))
    except OSError:
        pass


def read_rules():
    try:
        with open(os.path.join(FOLDER, "rules.json"), encoding="utf-8") as file:
            return json.load(file)
    except OSError:
        return None


def is_near(host):
    """A name without a dot is a service of a compose file."""
    return bool(LOOPBACK.match(host)) or not re.search(r"[.:]", host)


def note(name, line):
    if (name, line) not in noted:
        noted.add((name, line))
        with open(os.path.join(FOLDER, name), "a", encoding="utf-8") as file:
            file.write(line + "\n")


def may_leave(rules, address, port=None):
    """Notes a connection that may leave the side, and says whether it is allowed. A port is one of this machine."""
    is_kept_in = rules["isSealed"] and (not port or port in rules["foreign"])
    note("refused" if is_kept_in else "called", address)
    return not is_kept_in and port not in rules["barred"]


def real_port(host, port):
    """The port of this machine that a connection goes to; None if it goes where it was meant to."""
    target = is_near(host) and read_link(port)
    if target:
        return int(target.rpartition(":")[2])
    rules = read_rules()
    if not rules or re.search(rules["toolHost"], host):
        return None
    mail = rules.get("mail")
    is_out_of_reach = port not in rules["foreign"] if LOOPBACK.match(host) else "." not in host
    if mail and port in mail["usualPorts"] and (rules["isSealed"] or is_out_of_reach):
        return mail["port"]
    if not LOOPBACK.match(host):
        return None if may_leave(rules, "%s:%d" % (host, port)) else NOWHERE
    is_own = port in rules["given"] or read_link("heard-%d" % port)
    return None if is_own or may_leave(rules, "localhost:%d" % port, port) else NOWHERE


def bar_programs(event, args):
    if event not in ("subprocess.Popen", "os.system"):
        return
    pattern = (read_rules() or {}).get("barredProgram")
    words = args[-1] if event == "os.system" else args[1]
    found = pattern and re.search(pattern, " ".join(map(os.fsdecode, words if isinstance(words, list) else [words])))
    if found:
        note("refused", found.group(1))
        raise PermissionError("%s may not be started now" % found.group(1))


def map_sockets():
    plain = socket.socket
    bind, getsockname, getaddrinfo = plain.bind, plain.getsockname, socket.getaddrinfo

    def is_tcp(sock, address):
        return sock.family in INTERNET and sock.type == socket.SOCK_STREAM and isinstance(address[0], str)

    def mapped_bind(self, address):
        rules = is_tcp(self, address) and read_rules()
        if not rules:
            return bind(self, address)
        asked = address[1]
        is_mapped = asked and asked not in rules["given"]
        port = int((read_link(asked) or "0").rpartition(":")[2]) if is_mapped else asked
        bind(self, (address[0], port) + tuple(address[2:]))
        real = getsockname(self)[1]
        if is_mapped:
            make_link(asked, real)
        make_link("heard-%d" % real, asked or real)

    def mapped_name(self):
        name = getsockname(self)
        asked = self.family in INTERNET and read_link("heard-%d" % name[1])
        return (name[0], int(asked)) + name[2:] if asked else name

    def routed(self, address):
        rules = isinstance(address, str) and read_rules()
        if rules and re.search(rules["storeSocket"], address):
            return address if may_leave(rules, address) else os.devnull
        port = is_tcp(self, address) and real_port(address[0], address[1])
        if not port:
            return address
        is_local = LOOPBACK.match(address[0])
        return (address[0] if is_local else "127.0.0.1" if self.family == socket.AF_INET else "::1", port)

    def routing(connect):
        return lambda self, address: connect(self, routed(self, address))

    def mapped_lookup(host, port, *rest, **named):
        is_service = isinstance(host, str) and not re.search(r"[.:]", host) and port and read_link(port)
        return getaddrinfo("localhost" if is_service else host, port, *rest, **named)

    plain.bind, plain.getsockname, socket.getaddrinfo = mapped_bind, mapped_name, mapped_lookup
    plain.connect, plain.connect_ex = routing(plain.connect), routing(plain.connect_ex)


# These drivers connect in C, past the socket module: how each reads a connection string, and its usual port.
DRIVERS = {
    "psycopg2": (lambda module, text: module.extensions.parse_dsn(text), 5432),
    "psycopg": (lambda module, text: module.conninfo.conninfo_to_dict(text), 5432),
    "MySQLdb": (lambda module, text: {"host": text}, 3306),
}


def map_driver(module):
    parse, usual_port = DRIVERS[module.__name__]
    connect = module.connect

    def mapped_connect(*args, **named):
        text = args[0] if args else named.get("dsn") or named.get("conninfo")
        given = dict(parse(module, text) if text else {}, **{key: one for key, one in named.items() if one})
        host, port = str(given.get("host", "")), str(given.get("port", usual_port))
        real = port.isdigit() and real_port("" if host.startswith("/") else host, int(port))
        if real:
            named.update(host="127.0.0.1", port=real)
        return connect(*args, **named)

    module.connect = mapped_connect


class DriverFinder:
    @staticmethod
    def find_spec(name, path=None, target=None):
        spec = importlib.machinery.PathFinder.find_spec(name, path) if name in DRIVERS else None
        if spec and spec.loader:
            execute = spec.loader.exec_module
            spec.loader.exec_module = lambda module: (execute(module), map_driver(module))
        return spec


def load_dice(text):
    """Gives each generator that has no seed of its own the same one on both sides."""
    import itertools
    import random

    seed, count = random.Random.seed, itertools.count()
    random.Random.seed = lambda self, a=None, version=2: seed(self, "%s %d" % (text, next(count)) if a is None else a, version)
    random.seed(text)


def run_hidden_customization():
    """This file hides the installation's own, on which Homebrew's Python depends."""
    here = os.path.dirname(os.path.abspath(__file__))
    others = [entry for entry in sys.path if os.path.abspath(entry) != here]
    spec = importlib.machinery.PathFinder.find_spec("sitecustomize", others)
    if spec and spec.loader:
        spec.loader.exec_module(importlib.util.module_from_spec(spec))


if FOLDER:
    map_sockets()
    sys.meta_path.insert(0, DriverFinder)
    sys.addaudithook(bar_programs)
    if os.environ.get("LOOKSEE_SEED"):
        load_dice(os.environ["LOOKSEE_SEED"])
if os.environ.get("LOOKSEE_DICE"):
    importlib.import_module("looksee_dice").start(os.environ["LOOKSEE_DICE"])
if os.environ.get("LOOKSEE_LINES"):
    importlib.import_module("looksee_lines").start(os.environ["LOOKSEE_LINES"])
run_hidden_customization()
