"""The tables. A change here needs a migration, and a test checks that the two agree."""

from fewmark_shared.tables.accounts import (
    Credential,
    CredentialKind,
    Draft,
    LoginFailures,
    Reply,
    Role,
    User,
)
from fewmark_shared.tables.base import Base, Typed
from fewmark_shared.tables.exams import Decision, Exam, Input, InputRow, InputSubject, Item, Output
from fewmark_shared.tables.jobs import Audit, Job, JobKind, JobState, Pick, Process, Task, TaskState
from fewmark_shared.tables.judges import Judge, JudgeReply, JudgeRequest, JudgeUse
from fewmark_shared.tables.teams import Claim, ExamRole, Flag, Member, Purpose, SeedMark
from fewmark_shared.tables.versions import (
    Alias,
    Blob,
    BlobChunk,
    Holding,
    Part,
    StoredResult,
    Version,
    VersionSample,
)

__all__ = [
    "Alias",
    "Audit",
    "Base",
    "Blob",
    "BlobChunk",
    "Claim",
    "Credential",
    "CredentialKind",
    "Decision",
    "Draft",
    "Exam",
    "ExamRole",
    "Flag",
    "Holding",
    "Input",
    "InputRow",
    "InputSubject",
    "Item",
    "Job",
    "JobKind",
    "JobState",
    "Judge",
    "JudgeReply",
    "JudgeRequest",
    "JudgeUse",
    "LoginFailures",
    "Member",
    "Output",
    "Part",
    "Pick",
    "Process",
    "Purpose",
    "Reply",
    "Role",
    "SeedMark",
    "StoredResult",
    "Task",
    "TaskState",
    "Typed",
    "User",
    "Version",
    "VersionSample",
]
