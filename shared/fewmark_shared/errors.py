"""Errors whose message is written for the user. None may quote a password."""


class FewmarkError(Exception):
    """The base of every error that fewmark raises on purpose. Trying again will not help.

    The message names no flag or command. `remedy` is a code for what the user can do, and
    `details` are its particulars, for each way in to put in its own terms.
    """

    def __init__(self, message: str, remedy: str = "", **details: object) -> None:
        super().__init__(message)
        self.remedy, self.details = remedy, details


class InputError(FewmarkError):
    """A file, a row or an option cannot be used. The message says where, and why."""


class NotFoundError(FewmarkError):
    """No job, answer or model version has that name."""


class ForbiddenError(FewmarkError):
    """The account that asks may not do or see this."""


class ModelError(FewmarkError):
    """A model cannot be downloaded, read or used for this input."""


class ServerError(FewmarkError):
    """Postgres, the broker or the local stack cannot be reached or started."""


class JobError(FewmarkError):
    """A job failed, was cancelled, or has no results yet."""
