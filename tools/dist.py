"""Builds the wheel, the source archive and the chart package, which all have the version in chart/Chart.yaml."""

import argparse
import subprocess
import sys
from pathlib import Path

import yaml

from tools.binaries import binary


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tag", default="", help="the git tag of the release, which has to name that version")
    tag = parser.parse_args().tag
    version = yaml.safe_load(Path("chart/Chart.yaml").read_text())["version"]
    if tag and tag != f"v{version}":
        parser.error(f"the tag is {tag}, and chart/Chart.yaml has the version {version}")
    subprocess.run([sys.executable, "-m", "build", "--outdir=dist/python"], check=True)
    subprocess.run([binary("helm4"), "package", "chart", f"--app-version={version}", "-d", "dist/chart"], check=True)


if __name__ == "__main__":
    main()
