"""Which processor the code is for, and how many cores it may use."""

import platform

import pytest

from engine3d.jit import machine
from engine3d.pipeline.cores import cpu_quotas

SSE3 = {"sse2", "sse3", "cx16", "sahf"}
SSE4 = SSE3 | {"ssse3", "sse4.1", "sse4.2", "popcnt"}
AVX2 = SSE4 | {"avx", "avx2", "bmi", "bmi2", "f16c", "fma", "lzcnt", "movbe"}


@pytest.mark.parametrize(
    ("features", "level"), [(SSE3, "x86-64"), (SSE4, "x86-64-v2"), (AVX2 - {"fma"}, "x86-64-v2"), (AVX2, "x86-64-v3")]
)
def test_x86_code_uses_only_what_the_process_has_even_on_an_arm_machine(monkeypatch, features, level):
    monkeypatch.setattr(platform, "machine", lambda: "ARM64")
    monkeypatch.setattr(machine.llvm, "get_process_triple", lambda: "x86_64-pc-windows-msvc")
    monkeypatch.setattr(machine.llvm, "get_host_cpu_features", lambda: {each: each in features for each in AVX2})
    monkeypatch.setattr(machine, "processor", machine.processor.__wrapped__)
    assert machine.processor()[1] == level
    assert not machine.is_arm()


@pytest.mark.parametrize(
    ("memberships", "files", "cores"),
    [
        ("0::/", {"cpu.max": "150000 100000"}, 2),
        ("0::/", {"cpu.max": "max 100000"}, None),
        ("0::/a/b/c", {"a/cpu.max": "300000 100000", "a/b/cpu.max": "800000 100000", "a/b/c/cpu.max": "max 100000"}, 3),
        ("4:cpu,cpuacct:/docker/f00\n0::/", {"cpu/cpu.cfs_quota_us": "50000", "cpu/cpu.cfs_period_us": "100000"}, 1),
        ("4:cpu:/job", {"cpu/job/cpu.cfs_quota_us": "400000", "cpu/job/cpu.cfs_period_us": "100000"}, 4),
        ("4:cpu:/job", {"cpu/job/cpu.cfs_quota_us": "-1", "cpu/job/cpu.cfs_period_us": "100000"}, None),
        ("3:cpuset:/job", {"cpu/job/cpu.cfs_quota_us": "100000", "cpu/job/cpu.cfs_period_us": "100000"}, None),
    ],
)
def test_the_tightest_cpu_quota_is_found(tmp_path, memberships, files, cores):
    for name, text in (files | {"cgroup": memberships}).items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text + "\n")
    assert min(cpu_quotas(tmp_path / "cgroup", tmp_path), default=None) == cores
