"""A container's limits, from control groups laid out as Linux does."""

import sys

import pytest

from wms_symbolic import machine

MIB = 1 << 20
VERSION_2 = {
    "proc/self/cgroup": "0::/pod/job\n",
    "sys/fs/cgroup/pod/cpu.max": "50000 100000\n",
    "sys/fs/cgroup/pod/memory.max": f"{300 * MIB}\n",
    "sys/fs/cgroup/pod/memory.current": f"{200 * MIB}\n",
    "sys/fs/cgroup/pod/memory.stat": f"anon 5\ninactive_file {20 * MIB}\n",
    "sys/fs/cgroup/pod/job/cpu.max": "max 100000\n",
    "sys/fs/cgroup/pod/job/memory.max": "max\n",
    "sys/fs/cgroup/pod/job/memory.current": "7\n",
}
# The container sees its own group at the top, and not under the name that it has on the host.
VERSION_1 = {
    "proc/self/cgroup": "4:memory:/docker/1f\n2:cpu,cpuacct:/docker/1f\n0::/\n",
    "sys/fs/cgroup/cpu,cpuacct/cpu.cfs_quota_us": "100000\n",
    "sys/fs/cgroup/cpu,cpuacct/cpu.cfs_period_us": "100000\n",
    "sys/fs/cgroup/memory/memory.limit_in_bytes": f"{300 * MIB}\n",
    "sys/fs/cgroup/memory/memory.usage_in_bytes": f"{200 * MIB}\n",
    "sys/fs/cgroup/memory/memory.stat": f"inactive_file 1\ntotal_inactive_file {20 * MIB}\n",
}
UNLIMITED = VERSION_1 | {
    "sys/fs/cgroup/cpu,cpuacct/cpu.cfs_quota_us": "-1\n",
    "sys/fs/cgroup/memory/memory.limit_in_bytes": "9223372036854771712\n",
}


def laid_out(root, files):
    for name, text in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text)
    return str(root)


@pytest.mark.skipif(sys.platform == "win32", reason="has no control groups")
@pytest.mark.parametrize("files", [VERSION_1, VERSION_2])
def test_the_limits_of_a_container_count(tmp_path, files):
    root = laid_out(tmp_path, files)
    assert machine.cores(root) == 1
    assert machine.total_memory(root) == 300 * MIB
    assert machine.available_memory(root) == 120 * MIB


def test_a_group_without_limits_is_like_none(tmp_path):
    root, bare = laid_out(tmp_path, UNLIMITED), str(tmp_path / "bare")
    assert machine.cores(root) == machine.cores(bare)
    assert machine.total_memory(root) == machine.total_memory(bare) > 300 * MIB
