"""Snakemake's logger plugin `isnn`: a line for each job that finishes or fails, in place of lists of paths.

Snakemake finds a plugin by its package's name, and imports it before it reads a Snakefile. So this imports nothing of
isnn, which would then be the installed one and not a checkout's. The workflow sends it the function that words a
finished job's line, as the attribute `finished_line` of a log record.
"""

import sys
import textwrap
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from logging import INFO, LogRecord
from pathlib import Path
from typing import Any

from snakemake_interface_logger_plugins.base import LogHandlerBase
from snakemake_interface_logger_plugins.common import LogEvent
from snakemake_interface_logger_plugins.settings import LogHandlerSettingsBase

# It takes a job's rule, message, wildcards and logs, and returns its line, or None if the job needs none.
FinishedLine = Callable[[str, str, Mapping[str, str], Sequence[str]], str | None]

# Only what is known to be routine is left out, so that a message of a later Snakemake is shown.
_ROUTINE_EVENTS = (LogEvent.WORKFLOW_STARTED, LogEvent.RESOURCES_INFO, LogEvent.JOB_STARTED, LogEvent.PROGRESS)
_ROUTINE_MESSAGES = (
    "Assuming unrestricted shared filesystem",
    "Building DAG of jobs",
    "Using shell",
    "Conda environments: ignored",
    "Activating conda environment",
    "Select jobs to execute",
    "Removing temporary output",
    "Would remove temporary output",
    "Elapsed time",
)
_LOG_LINES_SHOWN = 12


@dataclass
class LogHandlerSettings(LogHandlerSettingsBase):
    off: bool = field(default=False, metadata={"help": "Print Snakemake's usual output."})


class LogHandler(LogHandlerBase):
    # Snakemake supplies its own filter and formatter, so that --quiet works, and other messages look as usual.
    has_filter = False
    has_formatter = False
    writes_to_file = False
    needs_rulegraph = False

    def __post_init__(self) -> None:
        self.finished_line: FinishedLine = _message_alone
        self.started: dict[int, dict[str, Any]] = {}
        self.has_failures = False
        self.is_interrupted = False

    @property
    def writes_to_stream(self) -> bool:
        """If no plugin writes to the terminal, Snakemake does."""
        assert isinstance(self.settings, LogHandlerSettings)
        return not (self.settings.off or self.common_settings.verbose)

    def emit(self, record: LogRecord) -> None:
        try:
            if self.writes_to_stream and (text := self._text_of(record)):
                stream = sys.stdout if self.common_settings.stdout else sys.stderr
                # With one write, no job's own message can land inside the line.
                stream.write(f"{text}\n")
                stream.flush()
        except Exception:
            # This would otherwise end the thread that prints every later message.
            self.handleError(record)

    def _text_of(self, record: LogRecord) -> str | None:
        fields = vars(record)
        self.finished_line = fields.get("finished_line", self.finished_line)
        self.is_interrupted |= record.getMessage().startswith("Terminating processes on user request")
        match fields.get("event"):
            case LogEvent.JOB_INFO:
                self.started[fields["jobid"]] = fields
                return f"Job {fields['jobid']}: {_message_of(fields)}" if self.common_settings.dryrun else None
            case LogEvent.JOB_FINISHED:
                return self._finished(fields["job_id"])
            case LogEvent.JOB_ERROR | LogEvent.ERROR if self.is_interrupted:
                # After Ctrl-C, Snakemake reports each job that it has stopped as an error.
                return None
            case LogEvent.JOB_ERROR:
                self.has_failures = True
                return self._failure(fields)
            case LogEvent.RUN_INFO if not self.common_settings.dryrun:
                return None
        return None if self._is_routine(record) else self.format(record)

    def _is_routine(self, record: LogRecord) -> bool:
        if record.levelno > INFO:
            return False
        message = record.getMessage()
        if message.startswith("Complete log"):
            return not self.has_failures
        is_submission = message.startswith("Job ") and "has been submitted" in message
        is_routine_event = getattr(record, "event", None) in _ROUTINE_EVENTS
        return is_routine_event or is_submission or message.startswith(_ROUTINE_MESSAGES)

    def _finished(self, job_id: int) -> str | None:
        job = self.started.pop(job_id, None)
        # A job with no output only gathers others, or prints what it has to say.
        if job is None or not job["output"]:
            return None
        return self.finished_line(job["rule_name"], _message_of(job), job["wildcards"], job["log"])

    def _failure(self, error: Mapping[str, Any]) -> str:
        job = self.started.pop(error["jobid"], None)
        details = [error["rule_msg"]] if error["rule_msg"] else []
        if error["log"]:
            details += _end_of(Path(error["log"][0]))
            details.append(f"The log is {' and '.join(error['log'])}")
        heading = f"FAILED: {_message_of(job) if job else error['rule_name']}"
        return "\n".join([heading, *(textwrap.indent(line, "    ") for line in details)])


def _message_alone(rule: str, message: str, wildcards: Mapping[str, str], logs: Sequence[str]) -> str:
    return f"Done: {message}"


def _message_of(job: Mapping[str, Any]) -> str:
    return job["rule_msg"] or job["rule_name"]


def _end_of(log_file: Path) -> list[str]:
    """Return a log's last lines. Those with a carriage return are progress bars, which would hide the cause."""
    try:
        text = log_file.read_bytes().decode(errors="replace")
    except OSError:
        return []
    lines = [line for line in text.split("\n") if line and "\r" not in line]
    return lines[-_LOG_LINES_SHOWN:]
