from collections.abc import Callable, Sequence
from typing import Any, Self, final

from typing_extensions import disjoint_base

__all__ = ["Dispatcher", "Error", "Function", "__version__", "compile", "run_command"]

__version__: str

class Error(Exception):
    """IR was refused, or compiled code failed. The text is the diagnostic."""

@final
class Function:
    """Machine code that `stratir.compile` has made."""

    def __call__(self, *arguments: Any) -> Any:
        """Return an array for one result, a tuple of them for several, and `None` for none."""

@disjoint_base
class Dispatcher:
    def __new__(
        cls, static_numbers: Sequence[int], static_names: Sequence[str], cache: dict[Any, Any], hooks: object
    ) -> Self: ...
    def __call__(self, /, *args: Any, **kwargs: Any) -> Any: ...

def compile(
    source: bytes,
    name: str,
    entry: str | None,
    optimize: bool,
    threads: int,
    custom_calls: dict[str, Callable[..., Any]],
) -> Function: ...
def run_command(launcher: Sequence[str], arguments: Sequence[str]) -> int: ...
