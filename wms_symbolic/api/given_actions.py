"""The names of actions as users list them, for `--hide` and `--observe`.

given_actions("read, write", "--hide", network)   # {"read", "write"}, if the model has both
"""

from collections.abc import Iterable

from wms_symbolic.api.loaded_models import action_names
from wms_symbolic.errors import InputError
from wms_symbolic.language.syntax.diagnostics import listed, nearest, quoted
from wms_symbolic.network.network import Network


def given_actions(given: str | Iterable[str], option: str, *networks: Network) -> frozenset[str]:
    """Each must be an action of one of the networks. A text may have several, between commas."""
    known = dict.fromkeys(name for network in networks for name in action_names(network))
    texts = [given] if isinstance(given, str) else list(given)
    if not all(isinstance(text, str) for text in texts):
        raise InputError(f"{option} needs names of actions, each as a str")
    names = [name for text in texts for name in map(str.strip, text.split(",")) if name]
    for name in names:
        if name not in known:
            hint = nearest(name, known) or f"the actions are {listed(known)}"
            if "(" in name:
                hint = "give the name alone, without arguments"
            raise InputError(f"{option}: there is no action {quoted(name)}", hint=hint)
    return frozenset(names)
