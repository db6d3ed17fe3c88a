"""Models that are slow for a known reason. In each, the culprit's position follows a `@`."""

from typing import NamedTuple

from tests.support.command import ROOT


class Slow(NamedTuple):
    """`kind` is the list of a profile that the culprit must head."""

    kind: str
    marked: str
    work: int = 400_000

    @property
    def text(self):
        return self.marked.replace("@", "")

    @property
    def position(self):
        lines = self.marked.partition("@")[0].split("\n")
        return len(lines), len(lines[-1]) + 1


def crowd(process, count):
    return " || ".join(f"{process}({number})" for number in range(count))


def edited(example, *changes):
    text = (ROOT / "examples" / example).read_text(encoding="utf-8")
    for old, new in changes:
        assert text.count(old) == 1, old
        text = text.replace(old, new)
    return text


SLOW = {
    "unbounded counter": Slow(
        "variables",
        """act tick, flip;
proc Lamp(on: Bool) = flip . Lamp(!on);
     Clock(hour: Nat, @days: Nat) = tick . Clock((hour + 1) mod 24, if(hour == 23, days + 1, days));
init Lamp(false) || Clock(0, 0);""",
    ),
    "growing queue": Slow(
        "variables",
        """act put, get, send: Bool; take;
proc Source(next: Bool) = put(next) . Source(!next);
     Queue(served: Nat, @items: List(Bool)) = sum b: Bool . get(b) . Queue(served, items <| b)
       + (items != []) -> take . Queue((served + 1) mod 5, tail(items));
init allow({send, take}, comm({put | get -> send}, Source(true) || Queue(0, [])));""",
    ),
    "doubling list": Slow(
        "variables",
        """act grow, turn;
proc P(dial: Nat, @copies: List(Bool)) = turn . P((dial + 1) mod 3, copies)
     + grow . P(dial, copies ++ copies);
init P(0, [true]);""",
    ),
    "never reset": Slow(
        "variables",
        """act load, store: Nat; rest;
proc Worker(phase: Nat, @buffer: List(Nat)) =
       sum d: Nat . (phase < 4 && d < 6) -> load(d) . Worker(phase + 1, d |> buffer)
     + (phase == 4) -> store(head(buffer)) . Worker(5, buffer)
     + (phase == 5) -> rest . Worker(0, buffer);
init allow({load, store, rest}, Worker(0, []) || Worker(0, []));""",
    ),
    "wide sum": Slow(
        "summands",
        """act step, pick;
proc P(n: Nat) = (n < 40) -> step . P(n + 1)
     + sum x, y: Nat . (x < 300 && y < 300 && (x * y + n) mod 9973 == 9000) -> @pick . P(x mod 40);
init P(0);""",
    ),
    "slow map": Slow(
        "summands",
        """map digest: Nat # Nat -> Nat;
var n, h: Nat;
eqn digest(n, h) = if(n == 0, h, digest(Int2Nat(n - 1), (31 * h + n) mod 65521));
act next, lucky;
proc P(i: Nat) = (i < 5000) -> next . P(i + 1)
     + (digest(3000, i) mod 7 == 0) -> @lucky . P(i);
init P(0);""",
    ),
    "wide quantifier": Slow(
        "summands",
        """act next, prime;
proc P(n: Pos) = (n < 50000) -> next . P(n + 1)
     + (forall d: Pos . (1 < d && d < n) => n mod d != 0) -> @prime . P(n);
init P(20000);""",
    ),
    "product of counters": Slow(
        "variables",
        """act left, right; show: Nat;
proc P(x, y: Nat, @area: Nat) = (x < 3000) -> left . P(x + 1, y, (x + 1) * y)
     + (y < 3000) -> right . P(x, y + 1, x * (y + 1))
     + show(area) . P();
init P(0, 0, 0);""",
    ),
    "distant copy": Slow(
        "variables",
        f"""act write, read, copy, show: Nat; turn;
proc Writer(@key: Nat) = sum k: Nat . (k < 900 && key == 0) -> write(k) . Writer(k);
     Reader(mirror: Nat) = sum k: Nat . read(k) . Reader(k mod 800) + show(mirror) . Reader();
     Wheel(at: Nat) = turn . Wheel((at + 1) mod 7);
init allow({{copy, turn, show}}, comm({{write | read -> copy}},
       Writer(0) || {crowd("Wheel", 7)} || Reader(0)));""",
    ),
    "history of DIRAC": Slow(
        "variables",
        edited(
            "dirac/wms.mcrl2",
            ("proc Store(table: Table)", "proc Store(table: Table, @log: List(Status))"),
            (
                "Store(table <| job(Received, Accepted))",
                "Store(table <| job(Received, Accepted), log)",
            ),
            ("ids, s, m, 0))", "ids, s, m, 0), log <| s)"),
            ("Store(annotated(table, ids, m, 0))", "Store(annotated(table, ids, m, 0), log)"),
            ("+ state(table) . Store();", "+ (log != []) -> state(table) . Store();"),
            ("Store([])", "Store([], [])"),
        ),
        1_000_000,
    ),
    "innocent crowd": Slow(
        "variables",
        f"""act think, eat, count;
proc Guest(id: Nat) = think . eat . Guest(id);
     Host(@served: Nat) = count . Host(served + 1);
init allow({{think, eat, count}}, {crowd("Guest", 100)} || Host(0));""",
        1_000_000,
    ),
    "wide quantifier in a crowd": Slow(
        "summands",
        f"""act think, eat, audit;
proc Guest(id: Nat) = think . eat . Guest(id);
     Host(n: Nat) = think . Host((n + 1) mod 400)
       + (exists d: Nat . d < 9000 && (d * d + n) mod 9001 == 9000 - n) -> @audit . Host(n);
init allow({{think, eat, audit}}, {crowd("Guest", 30)} || Host(0));""",
        1_000_000,
    ),
}
