"""The prompt of `simulate`: each line is a command, the number of a choice, or a label.

[0] Counter: up   Counter.n: 0 -> 1
0> up
"""

import cmd
import os
import re
from collections.abc import Callable, Iterator
from contextlib import nullcontext, suppress

from wms_symbolic.api.loaded_models import action_names
from wms_symbolic.api.simulating.choices import PAGE, Choice
from wms_symbolic.api.simulating.given_steps import Ambiguous, Impossible
from wms_symbolic.api.simulating.simulations import Simulation
from wms_symbolic.api.simulating.state_views import state_lines, value_of
from wms_symbolic.cli.foreground import limited
from wms_symbolic.cli.messages import Text
from wms_symbolic.cli.session import Session
from wms_symbolic.cli.simulating.screens import choice_pages, line_pages, on_the_terminal
from wms_symbolic.errors import InputError, LimitReached
from wms_symbolic.language.syntax.diagnostics import nearest
from wms_symbolic.reports.text.story import story
from wms_symbolic.reports.wording import counted

_HELP = """\
  NUMBER, LABEL     take that step; `take LABEL` if an action has the name of a command
  list [TEXT]       the choices, or those with this text in their label, agents or changes
  more              the next page
  show NUMBER       all that a choice would change
  state [TEXT]      the control points and variables, or those with this text
  print EXPR        the value of an expression in this state
  random [N]        take N random steps
  undo [N]          go back
  redo [N]          go forward again
  goto N, initial   go to after step N, or to the start
  trace             the steps so far
  save FILE         save them, for `replay` and `--from`
  load FILE         go to the end of a saved trace
  other             go to another state in which that trace can end
  help, quit        Ctrl-D quits too; Ctrl-C stops a command, and keeps the run"""

# As in mCRL2's lpssim, unless the model has an action of that name.
_SHORT = {n[0]: n for n in ("undo", "redo", "initial", "goto", "trace", "load", "save", "help")}
_ALIASES = {
    "?": "help",
    "q": "quit",
    "exit": "quit",
    "back": "undo",
    "restart": "initial",
    **_SHORT,
}


class _Leave(Exception):
    pass


class Dialogue(cmd.Cmd):
    """`keep` is called after each command that has changed the run."""

    def __init__(self, session: Session, simulation: Simulation, keep: Callable[[], None]) -> None:
        super().__init__()
        self._session, self._run, self._keep = session, simulation, keep
        self._actions = {*action_names(simulation.model.network), "tau"}
        declared = simulation.model.network.specification.actions
        self._with_data = {a.name for a in declared} - {a.name for a in declared if not a.sorts}
        self._commands = [name[3:] for name in self.get_names() if name.startswith("do_")]
        self._pages: Iterator[str] = iter(())
        self._has_moved = self._was_interrupted = self.has_begun = False
        self.is_deadlock: bool | None = None
        """None if the choices of this state have not been found."""
        self._saved: tuple[str, ...] = ()

    @property
    def is_saved(self) -> bool:
        return self._saved == self._run.trace

    def converse(self, start: str | None) -> None:
        """Until the user leaves. Two Ctrl-C in a row at the prompt raise KeyboardInterrupt."""
        with on_the_terminal(self._session.settings.json), suppress(_Leave):
            with suppress(ImportError):
                import readline

                readline.set_completer_delims("")  # a label may have spaces and brackets
            if not self._session.settings.quiet:
                self._say("Type a number or a label to take that step, or `help`.")
            if start is not None:
                with limited(self._session):
                    self.do_load(start)
            self._has_moved = self.has_begun = True
            self.cmdqueue.append("")
            while True:
                try:
                    self.cmdloop()
                except KeyboardInterrupt:
                    if self._was_interrupted:
                        self._say("")
                        raise
                    self._was_interrupted = True
                    self._say("\nType `quit`, or Ctrl-C again, to leave.")

    def onecmd(self, line: str) -> bool:
        self._was_interrupted = False
        self._attempt(lambda: self._obey(line.strip()))
        if self._has_moved:
            self._has_moved = False
            self.prompt = f"{self._run.position}> "
            self.is_deadlock = None
            self._attempt(self._keep, is_limited=False)
            self._attempt(lambda: self.do_list(""))
        return False

    def _attempt(self, work: Callable[[], None], is_limited: bool = True) -> None:
        position = self._run.position
        try:
            with limited(self._session) if is_limited else nullcontext():
                work()
        except Ambiguous as several:
            self._say(f"{several.message}; choose one by its number:")
            self._page(choice_pages(several.choices))
        except InputError as error:
            self._say(error.text(traces=False))
        except LimitReached as limit:
            self._say(f"stopped: {limit}")
        except KeyboardInterrupt:
            self._say("\nstopped: interrupted")
        self._has_moved |= self._run.position != position

    def _obey(self, line: str) -> None:
        word, rest = (*line.split(maxsplit=1), "", "")[:2]
        word = word if word in self._actions else _ALIASES.get(word, word)
        if line == "EOF":  # how `cmd` tells the end of the input
            self._say("")
            raise _Leave
        if word in self._commands:
            getattr(self, f"do_{word}")(rest)
        elif line:
            self.do_take(line)

    def do_take(self, text: str) -> None:
        choice: int | str | Choice = text
        if number := re.fullmatch(r"\[?(-?[0-9]+)\]?", text):
            choice = int(number[1])
        elif text in self._with_data:  # without its arguments
            named = [c for c in self._run.choices(False) if c.label.startswith(f"{text}(")]
            if len(named) > 1:
                return self._page(choice_pages(named))
            if not named:
                raise InputError(f"no choice has the action `{text}`", hint="give its arguments")
            choice = named[0]
        elif words := re.fullmatch(r"([^\W\d][\w']*)(?:\s+([^\s(|%].*))?", text):
            name, rest = words.groups()
            if name not in self._actions:
                hint = nearest(name, [*self._commands, *sorted(self._actions)]) or "type `help`"
                raise InputError(f"`{name}` is no command, and no action", hint=hint)
            if rest and name in self._with_data:
                raise InputError("arguments go in brackets", hint=f"type `{name}({rest})`")
        self._run.choose(choice)
        self._tell(self._run.position - 1)

    def do_list(self, text: str) -> None:
        choices = self._run.choices(strict=False)
        if text:
            return self._page(choice_pages(choices.matching(text)), f"No choice has `{text}`.")
        self._page(choice_pages(choices, choices.basic))
        for reason in choices.left_out:
            self._say(f"note: {reason}")
        for error in choices.errors:
            self._say(error.text())
        self.is_deadlock = not (choices or choices.left_out or choices.errors)
        if self.is_deadlock:
            self._say(self._run.headline(is_deadlock=True))

    def do_more(self, _: str) -> None:
        self._page(self._pages, "There is no more.")

    def do_show(self, text: str) -> None:
        choices, number = self._run.choices(strict=False), _number(text, "show")
        if number >= len(choices):
            raise InputError(f"there is no choice {number}")
        choice = choices[number]
        self._say("\n        ".join([f"  [{number}] {choice.heading}", *choice.effects]))

    def do_state(self, text: str) -> None:
        lines = state_lines(self._run.model, self._run.state)
        found = [line for line in lines if text.casefold() in line.casefold()]
        self._page(line_pages(found, 2 * PAGE), f"No part of the state has `{text}`.")

    def do_print(self, text: str) -> None:
        self._say(value_of(self._run.model, self._run.state, text))

    def do_random(self, text: str) -> None:
        start = self._run.position
        try:
            self._run.walk(_number(text or "1", "random"))
        finally:
            if self._run.position > start:
                self._tell(start)

    def do_undo(self, text: str) -> None:
        if not self._run.position:
            return self._say("There is no step to undo.")
        self._run.undo(_number(text or "1", "undo"))
        self._say(f"Back {self._place()}.")

    def do_redo(self, text: str) -> None:
        if not self._run.undone:
            return self._say("There is no step to redo.")
        start = self._run.position
        self._run.redo(_number(text or "1", "redo"))
        self._tell(start)

    def do_goto(self, text: str) -> None:
        self._run.go_to(_number(text, "goto"))
        self._say(f"Now {self._place()}.")

    def do_initial(self, _: str) -> None:
        self.do_goto("0")

    def do_trace(self, _: str) -> None:
        lines, undone = list(story(self._run.trace.steps)), self._run.undone
        lines += [f"{counted(undone, 'step')} can be redone."] if undone else []
        self._page(line_pages(lines, 10 * PAGE), "The run has no steps.")

    def do_save(self, text: str) -> None:
        self._run.save(_file(text, "save"))
        self._saved = self._run.trace
        self._say(f"Saved {counted(self._run.position, 'step')} to {text}.")

    def do_load(self, text: str) -> None:
        try:
            self._run.follow(_file(text, "load"))
        except Impossible as refusal:
            self._tell(0)
            return self._say(f"note: {refusal.message}; the run ends before it")
        self._saved = self._run.trace
        self._tell(0)
        if self._run.doubt:
            self._say(f"note: {self._run.doubt}; `other` goes to the next")

    def do_other(self, _: str) -> None:
        self._run.other()
        self._tell(0)

    def do_help(self, _: str) -> None:
        self._say(_HELP)

    def do_quit(self, _: str) -> None:
        raise _Leave

    def completenames(self, text: str, *_: object) -> list[str]:
        labels = dict.fromkeys(choice.label for choice in self._run.choices(strict=False))
        return [name for name in (*labels, *self._commands) if name.startswith(text)]

    def _place(self) -> str:
        return f"after step {self._run.position:,}" if self._run.position else "at the start"

    def _tell(self, start: int) -> None:
        """The steps after this position, or the last of them."""
        self._has_moved = True
        first = max(start, self._run.position - PAGE)
        if first > start:
            self._say(f"      {counted(first - start, 'step')} that `trace` shows, and then:")
        if steps := self._run.steps_from(first).steps:
            self._say("\n".join(story(steps, first + 1)))

    def _page(self, pages: Iterator[str], nothing: str = "") -> None:
        self._pages = pages
        if text := next(pages, nothing):
            self._say(text)

    def _say(self, text: str) -> None:
        self._session.send(Text(text, aside=False))


def _number(text: str, command: str) -> int:
    if not re.fullmatch("[0-9]+", text):
        raise InputError(f"`{command}` takes a number, as in `{command} 3`")
    return int(text)


def _file(text: str, command: str) -> str:
    if text in ("", "-"):
        raise InputError(f"`{command}` takes the name of a file, as in `{command} run.trc`")
    return os.path.expanduser(text)
