import platform
import subprocess
import sys

import pytest

SCRIPT = """
import re, cv2, numpy
from doorstep.service.memory import release_start_up_pages
def mapped(): return int(re.search(r"RssFile:\\s+(\\d+)", open("/proc/self/status").read())[1])
before = mapped()
release_start_up_pages()
print(mapped() / before, cv2.blur(numpy.full((9, 9), 7, "uint8"), (3, 3)).max())
"""


@pytest.mark.skipif(platform.libc_ver()[0] != "glibc", reason="only glibc's pages are released")
def test_the_libraries_pages_are_released_and_they_still_work():
    share, blurred = subprocess.check_output([sys.executable, "-c", SCRIPT]).split()
    assert float(share) < 0.5
    assert blurred == b"7"
