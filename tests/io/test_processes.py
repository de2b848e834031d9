"""What isnn does to a whole process, each time in a process of its own."""

import signal
import subprocess
import sys

from helpers import ROOT, python


def test_a_process_ends_with_one_that_is_killed_and_not_yet_reaped():
    watched = subprocess.Popen([sys.executable, "-c", "input()"], stdin=subprocess.PIPE)
    code = f"from isnn.io.processes import end_with; end_with({watched.pid}); print(flush=True); input()"
    with watched, subprocess.Popen([sys.executable, "-c", code], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as job:
        job.stdout.readline()
        assert job.poll() is None
        watched.kill()
        assert job.wait(20) == -signal.SIGTERM


def test_setting_up_a_job_on_the_cpu_imports_no_torch():
    code = """
import sys
from isnn.io.processes import own_process
from isnn.runs.devices import one_device
from isnn.runs.run import Resources
own_process()
with one_device(Resources("cpu")) as resources:
    print(resources.device, "torch" in sys.modules)
"""
    assert python("-c", code).stdout == "cpu False\n"


def test_ctrl_c_ends_a_command_with_one_sentence():
    code = "import signal\nfrom isnn.io.console import reporting\nwith reporting(): signal.raise_signal(signal.SIGINT)"
    result = python("-c", f"import signal; signal.signal(signal.SIGINT, signal.default_int_handler)\n{code}")
    assert result.returncode == 130
    assert result.stderr == "error: Interrupted: finished work is kept, and the same command resumes.\n"


def test_ctrl_c_prints_nothing_from_a_job_that_is_still_importing_and_a_bug_does():
    start = f"import sys; sys.path.insert(0, {str(ROOT / 'scripts')!r}); import library_path"
    interrupted = python("-c", f"{start}; raise KeyboardInterrupt")
    assert (interrupted.returncode, interrupted.stderr) == (-signal.SIGINT, "")
    assert "Traceback" in python("-c", f"{start}; 1 / 0").stderr
