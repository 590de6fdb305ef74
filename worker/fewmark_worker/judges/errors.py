"""Why a judge is asked no further."""

from fewmark_shared.errors import FewmarkError


class JudgeError(FewmarkError):
    """The message never quotes the server, which may repeat a key or an answer.

    `costly` says that finding this out again would take minutes or money.
    """

    def __init__(self, message: str, *, costly: bool = False) -> None:
        super().__init__(message)
        self.costly = costly
