import sys
import time

import pytest

from doorstep.bench.measuring import measure_command
from doorstep.core.errors import DoorstepError


def test_a_command_is_charged_its_own_time_and_memory():
    ballast = b"1" * 200 * 2**20
    script = "import time; held = b'1' * 50 * 2**20\nwhile time.process_time() < 0.2: pass\ntime.sleep(0.3); print(1)"
    cost = measure_command([sys.executable, "-c", script])
    assert 0.2 <= cost.cpu_s < cost.wall_s - 0.2
    assert 50 < cost.peak_mb < len(ballast) / 2**21
    assert cost.output == "1\n"


def test_a_service_is_stopped_and_a_failure_is_no_figure(tmp_path):
    def until_ready():
        while not (tmp_path / "ready").exists():
            time.sleep(0.05)

    service = ["sh", "-c", f"trap 'echo stopped; exit' TERM; touch {tmp_path}/ready; while sleep 0.1; do :; done"]
    assert measure_command(service, until_ready).output == "stopped\n"
    with pytest.raises(DoorstepError, match="failed: broken"):
        measure_command([sys.executable, "-c", "raise SystemExit('broken')"])
