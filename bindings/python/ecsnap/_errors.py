"""The exceptions."""


class Error(Exception):
    """A failure, with ecsnap's `code`, such as "corrupt", and a `message` that names the cause."""

    __module__ = "ecsnap"

    def __init__(self, code: str, message: str) -> None:
        super().__init__(code, message)
        self.code = code
        self.message = message

    def __str__(self) -> str:
        return f"{self.code}: {self.message}"


class NotFoundError(Error, KeyError):
    """An error whose code is "not_found": there is no such file, tick, world, pool, entity or row."""

    __module__ = "ecsnap"


def error_for(code: str, message: str) -> Error:
    return NotFoundError(code, message) if code == "not_found" else Error(code, message)
