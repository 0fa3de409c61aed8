"""The classes of refusal."""


class RefusedError(Exception):
    """`code` is that of the table "What a reader must refuse"."""

    def __init__(self, code: str, rule: str) -> None:
        super().__init__(f"{code}: {rule}")
        self.code = code
        self.rule = rule


def require(holds: bool, rule: str, code: str = "corrupt") -> None:
    """`rule` says what the file should have been."""
    if not holds:
        raise RefusedError(code, rule)


def confirm(holds: bool, what: str) -> None:
    """As `require`, for deltas and journals, of which there are no refused golden files."""
    if not holds:
        raise ValueError(what)
