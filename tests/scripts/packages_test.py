"""How ./run installs packages, against stand-ins for apt-get, dpkg-query and sudo."""

import os
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

PACKAGES = Path(__file__).resolve().parents[2] / "cmake/packages.sh"
DEBIAN = {
    "apt-get": 'echo "apt-get $*"',
    "dpkg-query": 'case "$*" in *present) echo installed ;; *) exit 1 ;; esac',
}
ROOT = {"id": "echo 0"}
USER = {"id": "echo 1000"}


def call(command, programs):
    with tempfile.TemporaryDirectory() as folder:
        for name in "env", "sort":
            os.symlink(shutil.which(name), Path(folder, name))
        for name, script in programs.items():
            Path(folder, name).write_text(f"#!/bin/sh\n{script}\n")
            Path(folder, name).chmod(0o755)
        script = f"set -euo pipefail; source '{PACKAGES}'; {command}"
        return subprocess.run([shutil.which("bash"), "-c", script], capture_output=True, text=True,
                              env={"PATH": folder, "HOME": folder})


class Need(unittest.TestCase):
    def test_only_missing_packages_are_installed_and_standard_output_stays_empty(self):
        result = call("need present absent compiler", DEBIAN | ROOT)
        self.assertIn("run: installing absent clang-19\n", result.stderr)
        self.assertRegex(result.stderr, "apt-get install .*recommends absent clang-19\n")
        self.assertEqual((result.returncode, result.stdout), (0, ""))

    def test_nothing_happens_when_all_is_there(self):
        result = call("need present compiler", DEBIAN | USER | {"g++-13": ""})
        self.assertEqual((result.returncode, result.stderr), (0, ""))

    def test_a_user_goes_through_sudo_or_is_told_the_command(self):
        result = call("need absent", DEBIAN | USER | {"sudo": 'echo "sudo $*"'})
        self.assertRegex(result.stderr, "sudo .*apt-get install .* absent")
        result = call("need absent", DEBIAN | USER)
        self.assertEqual(result.returncode, 1)
        self.assertIn("as root, please run: apt-get install absent", result.stderr)

    def test_other_systems_are_told_what_to_install(self):
        result = call("need absent", USER)
        self.assertEqual(result.returncode, 0)
        self.assertIn("equivalents of: absent", result.stderr)

    def test_a_missing_micromamba_is_named(self):
        result = call("need_conda folder program package", USER)
        self.assertEqual(result.returncode, 1)
        self.assertIn("Install micromamba", result.stderr)

    def test_a_build_with_the_newest_libraries_is_kept_only_while_their_versions_are(self):
        real = {name: f'exec {shutil.which(name)} "$@"'
                for name in ("cat", "grep", "ls", "mkdir", "rm", "sed", "uname")}
        result = call("""
            installed=~/.cache/troupe/newest/conda-meta
            mkdir -p $installed && : >$installed/fmt-12.2.0-a.json
            need_newest ~/build && : >~/build/object
            need_newest ~/build && ls ~/build
            rm $installed/* && : >$installed/fmt-13.0.0-a.json
            need_newest ~/build && ls ~/build
        """, real | {"micromamba": ""})
        self.assertEqual(result.stdout.split(), ["object", "versions.txt", "versions.txt"])
        self.assertIn("run: using fmt-13.0.0\n", result.stderr)


unittest.main()
