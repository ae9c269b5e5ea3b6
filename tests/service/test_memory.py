import platform
import subprocess
import sys

import pytest

pytestmark = pytest.mark.skipif(platform.libc_ver()[0] != "glibc", reason="only glibc is told what to keep")

SCRIPT = """
import re, cv2, numpy
from doorstep.service.memory import release_start_up_pages
def mapped(): return int(re.search(r"RssFile:\\s+(\\d+)", open("/proc/self/status").read())[1])
before = mapped()
release_start_up_pages()
print(mapped() / before, cv2.blur(numpy.full((9, 9), 7, "uint8"), (3, 3)).max())
"""
VISIT = """
import re
from doorstep.service.memory import give_back, share_one_heap
def megabytes(): return int(re.search(r"RssAnon:\\s+(\\d+)", open("/proc/self/status").read())[1]) / 1024
share_one_heap()
before = megabytes()
frames = [b"x" * 2**21 for _ in range(15)]
del frames
kept = megabytes()
give_back()
print(kept - before, megabytes() - before)
"""


def test_the_libraries_pages_are_released_and_they_still_work():
    share, blurred = subprocess.check_output([sys.executable, "-c", SCRIPT]).split()
    assert float(share) < 0.5
    assert blurred == b"7"


def test_a_visits_memory_is_kept_for_the_next_until_it_is_given_back():
    kept, left = map(float, subprocess.check_output([sys.executable, "-c", VISIT]).split())
    assert kept > 25 and left < 5
