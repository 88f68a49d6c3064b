import os
import signal
import subprocess
import sys

import pytest

from hub.errors import HubError
from hub.local import supervisor
from hub.local.processes import stop
from hub.local.supervisor import Child, supervise


def test_a_service_that_keeps_dying_stops_the_hub(tmp_path, monkeypatch):
    monkeypatch.setattr(supervisor, "DELAYS", [0, 0])
    starts = tmp_path / "starts"
    child = Child("worker", ["sh", "-c", 'echo >> "$0"; exit 3', str(starts)], os.environ, [])
    child.start()
    with pytest.raises(HubError, match=r"The worker keeps ending \(exit status 3\)"):
        supervise([child])
    stop([child.process], patience=0)
    assert starts.read_text() == "\n" * 3


def test_a_service_that_ignores_the_request_to_stop_is_killed():
    script = "import signal; signal.signal(15, signal.SIG_IGN); print(flush=True); signal.pause()"
    process = subprocess.Popen([sys.executable, "-c", script], stdout=subprocess.PIPE)
    process.stdout.readline()
    stop([process], patience=0.1)
    assert process.returncode == -signal.SIGKILL
