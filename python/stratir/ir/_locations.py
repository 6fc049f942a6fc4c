"""The kinds of location."""

from stratir._ir import Attribute, Location
from stratir.ir._kinds import kind


@kind("unknown")
class UnknownLoc(Location):
    """`loc(unknown)`"""

    __slots__ = ()
    get = staticmethod(Location.unknown)


@kind("file")
class FileLineColLoc(Location):
    """`loc("file":1:2)`, or a range. Lines and columns count from 1."""

    __slots__ = ()
    get = staticmethod(Location.file)

    @property
    def _range(self) -> tuple[str, int, int, int, int]:
        return self._get("range")

    @property
    def filename(self) -> str:
        """The name of the file."""
        return self._range[0]

    @property
    def start_line(self) -> int:
        """The first line."""
        return self._range[1]

    @property
    def start_col(self) -> int:
        """The first column."""
        return self._range[2]

    @property
    def end_line(self) -> int:
        """The last line."""
        return self._range[3]

    @property
    def end_col(self) -> int:
        """The last column."""
        return self._range[4]


@kind("name")
class NameLoc(Location):
    """`loc("name"(child))`"""

    __slots__ = ()
    get = staticmethod(Location.name)

    @property
    def name_str(self) -> str:
        """The name."""
        return self._get("name")

    @property
    def child_loc(self) -> Location:
        """What is named."""
        return self._get("child")


@kind("call_site")
class CallSiteLoc(Location):
    """`loc(callsite(callee at caller))`"""

    __slots__ = ()
    get = staticmethod(Location.callsite)

    @property
    def callee(self) -> Location:
        """Where the code is."""
        return self._get("callee")

    @property
    def caller(self) -> Location:
        """Where it was called from."""
        return self._get("caller")


@kind("fused")
class FusedLoc(Location):
    """`loc(fused[first, second])`"""

    __slots__ = ()
    get = staticmethod(Location.fused)

    @property
    def locations(self) -> list[Location]:
        """Its parts."""
        return self._get("parts")

    @property
    def metadata(self) -> Attribute | None:
        """What joins the parts."""
        return self._get("metadata")
