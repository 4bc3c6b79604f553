"""The image that the others are built on: Debian's own, or where none can be pulled, one made with debootstrap.

Run with the number of a Debian release, it prints the name of that release's image."""

import functools
import os
import platform
import re
import sys
import tempfile
from pathlib import Path

from engine import docker, run, succeeds

CODENAMES = {12: "bookworm", 13: "trixie"}
# Installing or compiling everything, on a small and busy machine.
BUILD_PATIENCE = 3600


def _host_sources(codename):
    """The distribution's own archives among this machine's apt sources, as (address, suite, component) of a release."""
    listed = run("apt-get", "indextargets", "--no-release-info", "--format", "$(REPO_URI) $(RELEASE) $(COMPONENT)",
                 "Created-By: Packages").stdout
    wanted = rf"^(\S+) {_host_codename()}(-updates|-security|) (main|universe)$"
    found = dict.fromkeys(re.findall(wanted, listed, re.MULTILINE))
    return [(address, codename + suffix, component) for address, suffix, component in found]


def _host_codename():
    return platform.freedesktop_os_release()["VERSION_CODENAME"]


def _bootstrap(codename, tag):
    sources = _host_sources(codename)
    mirror = next(address for address, suite, _ in sources if suite == codename)
    settings = re.findall(r"^Acquire::(?:Check-|https?::|Retries).*\n", run("apt-config", "dump").stdout, re.MULTILINE)
    files = {
        "etc/apt/sources.list": "".join(f"deb {' '.join(source)}\n" for source in sources),
        "etc/apt/apt.conf.d/50host": "".join(settings),
        # As in Debian's images: keep no downloads, don't sync, and start no service.
        "etc/apt/apt.conf.d/50clean": 'DPkg::Post-Invoke {"rm -f /var/cache/apt/archives/*.deb";};\n'
                                      'Dir::Cache::pkgcache "";\nDir::Cache::srcpkgcache "";\n'
                                      'Acquire::Languages "none";\n',
        "etc/dpkg/dpkg.cfg.d/50unsafe": "force-unsafe-io\n",
        "usr/sbin/policy-rc.d": "#!/bin/sh\nexit 101\n",
    }
    needs_tls = any(address.startswith("https:") for address, _, _ in sources)
    as_root = [] if os.geteuid() == 0 else ["sudo"]
    with tempfile.TemporaryDirectory(prefix="farframe-base-") as scratch:
        root, archive = Path(scratch) / "root", Path(scratch) / "base.tar"
        try:
            run(*as_root, "debootstrap", "--variant=minbase", *["--include=ca-certificates"] * needs_tls, codename,
                root, mirror, timeout=BUILD_PATIENCE)
            for path, text in files.items():
                mode = "755" if text.startswith("#!") else "644"
                run(*as_root, "install", "--mode", mode, "/dev/stdin", root / path, stdin=text.encode())
            run(*as_root, "tar", "--create", "--file", archive, "--directory", root, "--exclude=./var/cache/apt/*",
                "--exclude=./var/lib/apt/lists/*", ".")
        finally:
            run(*as_root, "rm", "--recursive", "--force", "--one-file-system", root)
        docker("import", archive, tag, timeout=BUILD_PATIENCE)


@functools.cache
def base_image(release=12):
    if chosen := os.environ.get("FARFRAME_BASE_IMAGE"):
        return chosen
    official, bootstrapped = f"debian:{release}-slim", f"farframe-test-base:{release}"
    for name in (official, bootstrapped):
        if succeeds("docker", "image", "inspect", name):
            return name
    if succeeds("docker", "pull", official, timeout=30):
        return official
    # Another distribution's archives hold no Debian, so there its own release stands in.
    is_debian = platform.freedesktop_os_release()["ID"] == "debian"
    _bootstrap(CODENAMES[release] if is_debian else _host_codename(), bootstrapped)
    return bootstrapped


if __name__ == "__main__":
    print(base_image(int(sys.argv[1])))
